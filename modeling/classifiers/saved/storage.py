"""A classifier's weights in Django's storage, and the judge that they make."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django import db
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from modeling.classifiers.embeddings.origins import forget_withdrawn, host_cache
from modeling.classifiers.embeddings.workbench import Workbench
from modeling.classifiers.saved.controls import build_judge
from modeling.classifiers.saved.folder import Weights, dump_weights, load_weights
from modeling.judges.judge import JudgeWithProbabilities
from modeling.models import Classifier
from studies.core.errors import InputError

JUDGES_KEPT = 3
_judges: dict[str, JudgeWithProbabilities] = {}


@contextmanager
def stored_weights(weights: Weights) -> Iterator[str]:
    """Gives the name of the whole file, for the block to put in a row. No name is used twice."""
    name = f"classifiers/{uuid.uuid4()}.safetensors"
    try:
        try:
            name = default_storage.save(name, ContentFile(dump_weights(weights)))
        except OSError as error:
            raise InputError(
                f"The classifier's weights cannot be stored ({_cause(error)}). Free some space or "
                "repair the storage, and try again."
            ) from error
        yield name
    except BaseException:
        # A commit can succeed and its answer get lost, so only the database knows.
        with suppress(db.Error, OSError):
            if not Classifier.objects.filter(weights=name).exists():
                default_storage.delete(name)
        raise


def read_weights(classifier: Classifier) -> Weights:
    try:
        with default_storage.open(classifier.weights.name or "") as file:
            return load_weights(file.read(), f'The weights file of "{classifier}"')
    except OSError as error:
        raise InputError(
            f'The weights of "{classifier}" cannot be read ({_cause(error)}). Check that all '
            f"hosts use the same REGARDLAB_STORAGE, or restore {classifier.weights.name} from a "
            "backup."
        ) from error


def require_ready(classifier: Classifier) -> None:
    if not classifier.is_ready:
        classifier.refresh_from_db()
    if not classifier.is_ready:
        raise InputError(f'The classifier "{classifier}" has not finished training.')


def load_judge(classifier: Classifier) -> JudgeWithProbabilities:
    """For generations. The last few judges stay loaded in this process. Not for the web process."""
    require_ready(classifier)
    forget_withdrawn()
    name = classifier.weights.name or ""
    if name not in _judges:
        weights, bench = read_weights(classifier), Workbench(host_cache(), exact=True)
        _judges[name] = build_judge(classifier.manifest, weights, bench, classifier.pack)
        if len(_judges) > JUDGES_KEPT:
            del _judges[next(iter(_judges))]
    return _judges[name]


def _cause(error: OSError) -> str:
    return error.strerror or type(error).__name__
