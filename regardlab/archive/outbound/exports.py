"""Exports for download. A study keeps its newest of each kind, until someone withdraws."""

import tempfile
import uuid
from functools import partial

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import reverse

from annotation.desk.line import lock_ratings
from regardlab.archive.models import Export
from regardlab.archive.outbound.snapshot import write_archive
from studies import jobs
from studies.core.errors import InputError
from studies.members.memberships import is_owner
from studies.models import Job, Study, User
from surveys.models import Participant

_GONE = "This archive was replaced, or a participant has withdrawn since. Export the study again."


def exports_for(user: User, study: Study) -> QuerySet[Export]:
    """Identities are for the study's owners."""
    exports = study.exports.select_related("job").order_by("pk")
    return exports if is_owner(user, study) else exports.filter(identities=False)


@transaction.atomic
def start_export(study: Study, by: User, *, identities: bool = False) -> Export:
    if identities and not is_owner(by, study):
        raise PermissionDenied("Only an owner of the study may export identities.")
    lock_ratings(study.pk)
    earlier = study.exports.filter(identities=identities)
    if waiting := earlier.filter(job__state=Job.State.QUEUED).first():
        return waiting
    discard(earlier)
    export = study.exports.create(identities=identities)
    export.job = jobs.enqueue(
        study,
        f"{__name__}.run_export",
        {"export": export.pk},
        title=str(export),
        url=reverse("archive:page", args=[study.slug]),
        urgent=True,
        by=by,
    )
    export.save()
    return export


def run_export(run: jobs.Run, export: int) -> None:
    row = Export.objects.filter(pk=export)
    if not (found := row.first()):
        raise InputError(_GONE)
    if found.file:
        return
    run.progress(0, 0, "Packing the study")
    with tempfile.TemporaryFile() as file:
        written = write_archive(found.study, file, identities=found.identities)
        stored = default_storage.save(f"archives/{uuid.uuid4()}.zip", File(file))
    try:
        with run.atomic():
            lock_ratings(found.study_id)  # A withdrawal comes wholly before or after this.
            if not row.update(file=stored, size=written.size, notes=written.notes):
                raise InputError(_GONE)
    except BaseException:
        default_storage.delete(stored)
        raise


def download(export: Export) -> FileResponse:
    try:
        file = default_storage.open(export.file.name) if export.file.name else None
    except FileNotFoundError:
        raise InputError("The archive's file is gone. Export the study again.") from None
    if file is None:
        raise InputError("The archive is not ready yet.")
    return FileResponse(
        file, as_attachment=True, filename=export.file_name, content_type="application/zip"
    )


def discard(exports: QuerySet[Export]) -> int:
    for stored in exports.exclude(file="").values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, stored))
    return exports.delete()[0]


def erase_exports(participant: Participant) -> list[str]:
    """A stored archive holds the sentences of whoever withdraws."""
    study = participant.survey.study
    lock_ratings(study.pk)
    if not discard(study.exports.all()):
        return []
    return ["Deleted the study's stored archives. Copies that were downloaded are unchanged."]
