from django.contrib import admin

from audit.models import ShareLink
from studies.web.scoped_admin import StudyAdmin


@admin.register(ShareLink)
class ShareLinkAdmin(StudyAdmin):
    study_path = "audit__study"
    list_display = ("created_at", "audit", "note", "revoked_at")
    list_filter = (("revoked_at", admin.EmptyFieldListFilter),)
    search_fields = ("note", "audit__name")
