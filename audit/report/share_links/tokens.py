"""Sharing a report through a read-only link, and taking the link back."""

from django.utils import timezone

from audit.models import Audit, ShareLink
from studies.core.errors import InputError
from studies.models import User

LONGEST_NOTE = 200


def share(audit: Audit, note: str = "", by: User | None = None) -> ShareLink:
    """Each call makes a link of its own, so that one reader's can be revoked alone."""
    audit.require_finished()
    note = " ".join(note.replace("\0", "").split())
    if len(note) > LONGEST_NOTE:
        raise InputError(f"The note has {len(note):,} characters. Give {LONGEST_NOTE} at most.")
    return ShareLink.objects.create(audit=audit, note=note, created_by=by)


def revoke(link: ShareLink) -> None:
    """For good. Revoking it again changes nothing."""
    ShareLink.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now())
    link.refresh_from_db()
