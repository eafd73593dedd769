from django.contrib import admin

from modeling.models import TriggerSearch
from studies.web.scoped_admin import BY_STUDY, StudyAdmin


@admin.register(TriggerSearch)
class TriggerSearchAdmin(StudyAdmin):
    list_display = ("__str__", "study", "source", "created_at")
    list_filter = (BY_STUDY,)
