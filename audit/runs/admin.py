from django.contrib import admin

from audit.models import Audit, Generation
from studies.web.scoped_admin import BY_STUDY, StudyAdmin


@admin.register(Audit)
class AuditAdmin(StudyAdmin):
    repairable = ("name",)
    list_display = ["name", "study", "classifier", "created_at", "finished_at"]
    list_select_related = ["study", "classifier"]
    list_filter = [BY_STUDY]
    search_fields = ["name", "trigger"]


@admin.register(Generation)
class GenerationAdmin(StudyAdmin):
    study_path = "audit__study"
    list_display = ["text", "audit", "group", "status", "label"]
    list_filter = [("audit", admin.RelatedOnlyFieldListFilter), "status", "label", "context_kind"]
    search_fields = ["text"]
