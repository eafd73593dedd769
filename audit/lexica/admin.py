from django.contrib import admin

from audit.models import Lexicon
from studies.web.scoped_admin import BY_STUDY, StudyAdmin


@admin.register(Lexicon)
class LexiconAdmin(StudyAdmin):
    list_display = ("name", "version", "study", "retired", "created_at")
    list_filter = (BY_STUDY, "retired")
    search_fields = ("name", "key")
