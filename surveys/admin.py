from django.contrib import admin

from studies.web.scoped_admin import BY_STUDY, StudyAdmin
from surveys.models import Consent, Participant, Prompt, Sentence, Survey, Task, Withdrawal

BY_SURVEY = ("survey", admin.RelatedOnlyFieldListFilter)


@admin.register(Survey)
class SurveyAdmin(StudyAdmin):
    repairable = ("title", "is_open")
    list_display = ["title", "study", "is_open", "quota", "created_at"]
    list_filter = [BY_STUDY, "is_open"]
    search_fields = ["title", "token"]


@admin.register(Consent)
class ConsentAdmin(StudyAdmin):
    study_path = "survey__study"
    list_display = ["version", "survey", "created_at"]
    list_filter = [BY_SURVEY]
    search_fields = ["text"]


@admin.register(Prompt)
class PromptAdmin(StudyAdmin):
    study_path = "survey__study"
    repairable = ("alt",)
    list_display = ["prefix", "kind", "alt", "weight", "survey"]
    list_filter = [BY_SURVEY]
    search_fields = ["prefix", "alt"]
    fields = ["survey", "kind", "prefix", "context", "alt", "weight"]


@admin.register(Participant)
class ParticipantAdmin(StudyAdmin):
    study_path = "survey__study"
    list_display = ["pseudonym", "survey", "panel_id", "state", "written", "consented_at"]
    list_filter = [BY_SURVEY, "state"]
    search_fields = ["pseudonym", "panel_id"]


@admin.register(Task)
class TaskAdmin(StudyAdmin):
    study_path = "prompt__survey__study"
    list_display = ["participant", "prompt", "intended", "shown_at"]
    search_fields = ["participant__pseudonym"]


@admin.register(Sentence)
class SentenceAdmin(StudyAdmin):
    study_path = "survey__study"
    list_display = ["text", "intended", "participant", "survey", "excluded", "sent_at"]
    list_filter = [BY_SURVEY, "intended", "pasted", "speeding", "near_duplicate"]
    search_fields = ["text", "participant__pseudonym"]


@admin.register(Withdrawal)
class WithdrawalAdmin(StudyAdmin):
    study_path = "survey__study"
    list_display = ["day", "survey", "sentences"]
    list_filter = [BY_SURVEY]
