from django.contrib import admin

from regardlab.archive.models import Arrival, Export
from studies.web.scoped_admin import BY_STUDY, StudyAdmin


@admin.register(Export)
class ExportAdmin(StudyAdmin):
    list_display = ["__str__", "study", "size", "created_at"]
    list_filter = [BY_STUDY]
    search_fields = ["study__name"]


@admin.register(Arrival)
class ArrivalAdmin(StudyAdmin):
    list_display = ["__str__", "study", "pseudonymised", "created_at"]
    list_filter = [BY_STUDY]
    search_fields = ["study__name", "fingerprint"]
