"""A link that opens one report to anyone who has it."""

import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse

from audit.runs.models import Audit
from studies.models import User


def new_token() -> str:
    return secrets.token_hex(16)


class ShareLink(models.Model):
    audit = models.ForeignKey(Audit, models.CASCADE, related_name="share_links")
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    note = models.CharField(max_length=200, blank=True, help_text="Readers do not see it.")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.note or f"Link {self.pk}"

    @property
    def path(self) -> str:
        return reverse("audit:shared-report", args=[self.token])

    @property
    def url(self) -> str:
        return settings.REGARDLAB_URL + self.path
