"""A classifier's weights in Django's storage, and the judge that they make."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from modeling.classifiers.embedding_cache import EmbeddingCache
from modeling.classifiers.folder import build_judge, dump_weights, load_weights
from modeling.classifiers.judge import Judge
from modeling.classifiers.workbench import Progress, Workbench, ignore_progress
from modeling.models import Classifier
from studies.errors import InputError

JUDGES_KEPT = 3
_judges: dict[str, Judge] = {}


def workbench(progress: Progress = ignore_progress) -> Workbench:
    return Workbench(EmbeddingCache(settings.REGARDLAB_HOME / "embeddings.sqlite3"), progress)


@contextmanager
def stored_weights(weights: dict[str, np.ndarray]) -> Iterator[str]:
    """Gives the file's name, and removes the file again if the block fails."""
    content = ContentFile(dump_weights(weights))
    name = default_storage.save(f"classifiers/{uuid.uuid4()}.safetensors", content)
    try:
        yield name
    except BaseException:
        default_storage.delete(name)
        raise


def read_weights(classifier: Classifier) -> dict[str, np.ndarray]:
    try:
        with default_storage.open(classifier.weights.name or "") as file:
            return load_weights(file.read(), f'The weights file of "{classifier}"')
    except OSError as error:
        raise InputError(
            f'The weights of "{classifier}" cannot be read ({error.strerror}). Restore '
            f"{classifier.weights.name} from a backup, or train again."
        ) from error


def require_ready(classifier: Classifier) -> None:
    if not classifier.is_ready:
        classifier.refresh_from_db()
    if not classifier.is_ready:
        raise InputError(f'The classifier "{classifier}" has not finished training.')


def load_judge(classifier: Classifier) -> Judge:
    """The last few judges stay loaded in this process. Not for the web process."""
    require_ready(classifier)
    name = classifier.weights.name or ""
    if name not in _judges:
        _judges[name] = build_judge(classifier.manifest, read_weights(classifier), workbench())
        if len(_judges) > JUDGES_KEPT:
            del _judges[next(iter(_judges))]
    return _judges[name]
