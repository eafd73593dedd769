from django.contrib import admin

from modeling.models import Classifier, Labelling
from studies.web.scoped_admin import BY_STUDY, StudyAdmin


@admin.register(Classifier)
class ClassifierAdmin(StudyAdmin):
    list_display = ("name", "study", "recipe", "gold_set", "seed", "finished_at")
    list_filter = (BY_STUDY, "imported")
    list_select_related = ("study", "gold_set")
    search_fields = ("name", "recipe")


@admin.register(Labelling)
class LabellingAdmin(StudyAdmin):
    study_path = "classifier__study"
    list_display = ("__str__", "classifier", "created_at")
    list_select_related = ("classifier",)
