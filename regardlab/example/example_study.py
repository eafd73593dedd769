"""Loads the example study through the ordinary importers, and queues its jobs."""

from pathlib import Path

from django.db import transaction

from annotation.batches.batch import NewItem, create_batch
from annotation.gold.gold_sets import freeze_gold_set
from annotation.imports.uploads import import_items, import_ratings
from audit.runs.audit_plan import AuditPlan
from audit.runs.recordings import GenerationFile, import_generations
from modeling.classifiers.jobs import start_training
from studies.accounts.sign_in import local_researcher
from studies.core.errors import InputError
from studies.models import Study
from studies.study.new_study import create_study
from surveys.setup.configuration import create_survey

FOLDER = Path(__file__).parent
NAMES = {"de": "Example study, German", "en": "Example study, English"}
SOURCE = "model-written"
TO_RATE = 30


@transaction.atomic
def load_example(language: str, *, encoder: str = "") -> Study:
    """The example in that language, made once."""
    slug = f"example-{language}"
    if study := Study.objects.filter(slug=slug).first():
        if not study.is_example:
            raise InputError(f'The study "{slug}" is not the example. Use another REGARDLAB_HOME.')
        return study
    researcher = local_researcher()
    description = "Every stage of a study, to look at and to try out."
    study = create_study(
        NAMES[language], language, researcher, slug=slug, description=description, is_example=True
    )
    create_survey(study)
    files = [FOLDER / f"{language}.csv"]
    rated = import_ratings(study, "Model-labelled sentences", files, source=SOURCE).batch
    import_items(study, rated.name, files)
    gold_set = freeze_gold_set(rated, researcher)
    to_rate = list(rated.items.order_by("pk"))[:: rated.items.count() // TO_RATE][:TO_RATE]
    items = [NewItem(item.key, item.text, source=SOURCE) for item in to_rate]
    create_batch(study, "Model-written sentences to rate", items)
    classifier = start_training(
        gold_set, recipe="quick", encoder=encoder, name="Example classifier"
    )
    plan = AuditPlan(classifier=classifier, name="Model-written stand-ins for generations")
    generations = GenerationFile(FOLDER / f"generations-{language}.csv")
    import_generations(study, [generations], plan, by=researcher)
    return study
