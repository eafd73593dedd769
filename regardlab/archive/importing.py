"""Imports an archive as a new study: all of it, or nothing."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from regardlab.archive.loading import load_tables
from regardlab.archive.model_names import LOCAL, local_name
from regardlab.archive.models import Arrival
from regardlab.archive.settling import Settling
from regardlab.archive.unpacking import Archive
from regardlab.archive.verifying import start_verification
from studies.errors import InputError
from studies.models import Role, Study, User


def import_study(
    file: IO[bytes], name: str, owner: User, *, models: Sequence[Path] = ()
) -> tuple[Arrival, bool]:
    """Also says whether the study is new. `arrival.job` recomputes its figures.

    `models` are folders on this machine for the study's local models of the same names.
    """
    folders = {local_name(str(path.resolve())): str(path.resolve()) for path in models}
    try:
        archive = Archive(file)
        with ExitStack() as undo:
            with transaction.atomic():
                # The lock makes the second of two simultaneous uploads find the first one's study.
                User.objects.select_for_update(no_key=True).get(pk=owner.pk)
                known = Arrival.objects.filter(study__in=Study.objects.open_to(owner))
                if arrival := known.filter(fingerprint=archive.fingerprint).first():
                    return arrival, False
                settling = Settling(archive, folders)
                arrival = _arrive(archive, settling, owner)
                for stored, content in settling.files.items():
                    undo.callback(default_storage.delete, stored)
                    default_storage.save(stored, ContentFile(content()))
            undo.pop_all()
    except InputError as error:
        raise InputError(f"{name}: {error} Nothing was imported.") from error
    except OSError as error:
        raise InputError(
            f"The files of {name} cannot be stored: {error.strerror}. Nothing was imported."
        ) from error
    return arrival, True


def _arrive(archive: Archive, settling: Settling, owner: User) -> Arrival:
    load_tables(archive, settling)
    models = set(settling.models.replaced.values())
    if unused := set(settling.models.folders.values()) - models:
        raise InputError(f'The study has no local model called "{Path(min(unused)).name}".')
    study = Study.objects.get(pk=settling.study.pk)
    study.memberships.create(user=owner, role=Role.OWNER)
    arrival = Arrival.objects.create(
        study=study,
        fingerprint=archive.fingerprint,
        pseudonymised=archive.manifest.pseudonymised,
        batch_figures=settling.batch_figures,
        absent_models=sorted(m.removeprefix(LOCAL) for m in models if m.startswith(LOCAL)),
    )
    start_verification(arrival, owner)
    return arrival
