from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from knox.admin import AuthTokenAdmin  # noqa: F401  Importing it registers it.
from knox.models import AuthToken

from studies.models import Job, MemberInvitation, Membership, Study, User
from studies.web.scoped_admin import BY_STUDY, StudyAdmin

admin.site.register(User, UserAdmin)
# Knox's pages list everyone's tokens and make one for any account. Groups play no part in roles.
admin.site.unregister([AuthToken, Group])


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


@admin.register(MemberInvitation)
class MemberInvitationAdmin(StudyAdmin):
    list_display = ["study", "note", "role", "created_by", "expires_at"]
    list_filter = [BY_STUDY]
    search_fields = ["note"]


@admin.register(Job)
class JobAdmin(StudyAdmin):
    list_display = ["title", "study", "state", "created_at", "finished_at"]
    list_filter = [BY_STUDY, "state"]
    search_fields = ["title", "error"]
