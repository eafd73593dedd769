"""Choosing the classifier for an audit."""

from django.db.models import QuerySet

from modeling.models import Classifier
from studies.models import Study, User


def trained_classifiers() -> QuerySet[Classifier]:
    """Newest first."""
    trained = Classifier.objects.ready().defer("split", "predictions", "plan")
    return trained.select_related("study").order_by("-pk")


def usable_classifiers(user: User) -> QuerySet[Classifier]:
    """Those of all the user's studies: a judge may serve in another study and language."""
    return trained_classifiers().filter(study__in=Study.objects.open_to(user))


def default_classifier(among: QuerySet[Classifier], study: Study | None) -> Classifier | None:
    """The best by cross-validation on the human gold set last trained on, the study's if any.

    The newest alone would be whichever recipe a comparison happened to end with. An imported
    one is never the default, since its figures are only its file's claim.
    """
    own_first = sorted(
        among.filter(imported=False), key=lambda classifier: classifier.study != study
    )
    human = [(c, data) for c in own_first if (data := c.manifest.data) and not is_example(c)]
    rivals = [c for c, data in human if (c.study, data) == (human[0][0].study, human[0][1])]
    return max(rivals, key=_cross_validated, default=None)


def _cross_validated(classifier: Classifier) -> float:
    score = classifier.metrics and classifier.metrics.cross_validation.mean_per_class_accuracy
    return score.estimate if score else 0.0


def is_example(classifier: Classifier) -> bool:
    data = classifier.manifest.data if classifier.is_ready else None
    return data.is_example if data else classifier.study.is_example


def describe_classifier(classifier: Classifier) -> str:
    warning = ", model-labelled example" if is_example(classifier) else ""
    return f"{classifier} [no. {classifier.pk}, {classifier.study}{warning}]"
