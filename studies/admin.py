from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from studies.models import Job, Membership, Study, User
from studies.scoped_admin import BY_STUDY, StudyAdmin

admin.site.register(User, UserAdmin)


@admin.register(Study)
class StudyRowAdmin(StudyAdmin):
    study_path = "pk"
    repairable = ("name", "description")
    list_display = ["name", "slug", "is_example", "created_at"]
    search_fields = ["name", "slug"]


@admin.register(Membership)
class MembershipAdmin(StudyAdmin):
    list_display = ["user", "study", "role"]
    list_filter = [BY_STUDY, "role"]
    search_fields = ["user__username"]


@admin.register(Job)
class JobAdmin(StudyAdmin):
    list_display = ["title", "study", "state", "created_at", "finished_at"]
    list_filter = [BY_STUDY, "state"]
    search_fields = ["title", "error"]
