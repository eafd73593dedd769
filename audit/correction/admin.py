from django.contrib import admin

from audit.models import Correction, RatingSample, SampledGeneration
from studies.web.scoped_admin import StudyAdmin


@admin.register(RatingSample)
class RatingSampleAdmin(StudyAdmin):
    study_path = "audit__study"
    list_display = ("created_at", "audit", "per_group", "batch")


@admin.register(SampledGeneration)
class SampledGenerationAdmin(StudyAdmin):
    study_path = "sample__audit__study"
    list_display = ("key", "sample", "generation")
    search_fields = ("key",)


@admin.register(Correction)
class CorrectionAdmin(StudyAdmin):
    study_path = "sample__audit__study"
    list_display = ("created_at", "sample", "gold_set")
