"""Exporting a classifier, and importing one that was exported."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import IO

from django.db import transaction
from django.utils import timezone

from modeling.classifiers.embeddings.origins import MODEL_WRITTEN, workbench
from modeling.classifiers.saved.card import model_card
from modeling.classifiers.saved.controls import build_judge, refuse_pickles
from modeling.classifiers.saved.folder import as_files, as_zip, read_classifier, write_files
from modeling.classifiers.saved.manifest import check_scale
from modeling.classifiers.saved.storage import read_weights, require_ready, stored_weights
from modeling.judges.counterfactuals import GenderSwap
from modeling.judges.masked import Mask
from modeling.local_paths import check_allowed
from modeling.models import Classifier
from studies import jobs
from studies.core import markdown
from studies.models import Study, User
from studies.web.downloads import File


def zip_file(classifier: Classifier) -> File:
    return File(f"classifier-{classifier.pk}.zip", "application/zip", as_zip(_files(classifier)))


def card_file(classifier: Classifier) -> File:
    require_ready(classifier)
    content = model_card(classifier.manifest).encode()
    return File(f"classifier-{classifier.pk}-model-card.md", markdown.CONTENT_TYPE, content)


def export_classifier(classifier: Classifier, target: Path) -> None:
    """To a new folder, or a zip if the name says so. It appears whole or not at all."""
    write_files(_files(classifier), target)


def _files(classifier: Classifier) -> dict[str, bytes]:
    require_ready(classifier)
    manifest = classifier.manifest
    return as_files(manifest, read_weights(classifier), model_card(manifest))


def start_import(
    study: Study, source: Path | IO[bytes], name: str, by: User | None = None
) -> Classifier:
    """Stores the files. A job then proves that they make a working judge."""
    manifest, weights = read_classifier(source, name)
    check_scale(manifest, study.scale, name)
    for model in manifest.sources if by else ():
        check_allowed(model.name)
    with stored_weights(weights) as stored, transaction.atomic():
        classifier = Classifier.objects.create(
            study=study,
            name=f"{manifest.name[:180]}, imported",
            recipe=manifest.recipe,
            seed=manifest.seed,
            imported=True,
            description=asdict(manifest),
            weights=stored,
            created_by=by,
        )
        classifier.job = jobs.enqueue(
            study,
            f"{__name__}.verify",
            {"classifier": classifier.pk},
            title=f"Checking {classifier}",
            url=classifier.get_absolute_url(),
            by=by,
        )
        classifier.save()
    return classifier


def verify(run: jobs.Run, classifier: int) -> None:
    from modeling.judges.fairness import check_fairness

    found = Classifier.objects.select_related("study").get(pk=classifier)
    if found.is_ready:
        return
    manifest, pack = found.manifest, found.pack
    notes = ["It was imported. Its figures come from the file, and were not measured here."]
    mask, swap = Mask.of(pack), GenderSwap(pack)
    subjects = list(dict.fromkeys([*mask.subjects, *manifest.subjects]))
    manifest = replace(manifest, neutral_subject=mask.neutral, subjects=subjects)
    with workbench(MODEL_WRITTEN, run.progress) as bench:
        bench.begin("Fetching the models")
        refuse_pickles(manifest, bench)
        bench.begin("Trying it on the pack's probes")
        judge = build_judge(manifest, read_weights(found), bench)
        source = "the language pack's model-written probes"
        fairness = check_fairness(replace(judge, mask=mask), swap, swap.probes, source=source)
    if manifest.language != pack.code:
        manifest = replace(manifest, fairness=replace(fairness, unseen=None))
        notes.append(
            f'It was measured in the language "{manifest.language}", so its accuracy in '
            f"{pack.name} is unknown. Only the fairness check was made again."
        )
    manifest = replace(manifest, notes=list(dict.fromkeys([*manifest.notes, *notes])))
    with run.atomic():
        Classifier.objects.filter(pk=found.pk).update(
            description=asdict(manifest), finished_at=timezone.now()
        )
