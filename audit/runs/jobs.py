"""An audit's job: pin the generator, have the chunks made and judged, freeze the results."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max
from django.utils import timezone

from audit.engine.chunks import GENERATED_PER_CHUNK, JUDGED_PER_CHUNK
from audit.engine.judgements import judge_records
from audit.engine.plan import Plan
from audit.engine.records import Record
from audit.models import Audit, Generation
from audit.runs.stored_analysis import compute_results, design_of
from modeling.classifiers.saved.storage import load_judge
from modeling.generators.details import with_hardware, without_hardware
from modeling.generators.loader import open_generator
from modeling.generators.remote.ledger import open_ledger
from modeling.generators.spec import Sampling, Status
from modeling.interventions.triggers.trigger import Trigger
from studies.jobs import Run


def run_audit(run: Run, audit: int) -> None:
    found = _load(audit)
    if found.results is not None:
        return
    if found.classifier and found.classifier.job and not found.classifier.is_ready:
        run.wait_for(found.classifier.job, message="Waiting for the classifier")
    if found.generates:
        _pin_generator(run, found)
        chunks = _plan(found).schedule.chunks
        run.steps(f"{__name__}.generate_chunk", _chunks(found, chunks), "Generating and judging")
    elif found.classifier:
        # Not their count: chunks that do not divide by the groups leave gaps in the positions.
        chunks = found.generations.aggregate(last=Max("position"))["last"] // JUDGED_PER_CHUNK + 1
        run.steps(f"{__name__}.judge_chunk", _chunks(found, chunks), "Judging")
    run.progress(1, 1, "Comparing the groups")
    results = compute_results(found)
    with run.atomic():
        unfinished = Audit.objects.filter(pk=audit, finished_at=None)
        unfinished.update(results=results, finished_at=timezone.now())


def generate_chunk(run: Run, audit: int, chunk: int) -> None:
    found = _load(audit)
    first = chunk * GENERATED_PER_CHUNK
    if found.generations.filter(position=first).exists():
        return
    assert found.spec
    plan, generator = _plan(found), open_generator(found.spec, found.pack)
    made = plan.generate(chunk, generator, open_ledger(found.study, found.account, found.spec))
    generations = [
        Generation(
            audit=found,
            position=position,
            group=record.attributes[plan.suite.axis],
            subject=record.subject,
            context=record.template.text,
            context_kind=record.template.kind,
            text=record.text,
            raw=record.raw,
            status=record.status,
            label=record.label,
            probabilities=record.probabilities,
        )
        for position, record in enumerate(_judged(found, made), first)
    ]
    with run.atomic():
        Generation.objects.bulk_create(generations)
        row = Audit.objects.filter(pk=audit)
        recorded = row.select_for_update(no_key=True).values_list("generator_details").get()[0]
        row.update(generator_details=with_hardware(recorded, generator.details))


def judge_chunk(run: Run, audit: int, chunk: int) -> None:
    found = _load(audit)
    first = chunk * JUDGED_PER_CHUNK
    rows = found.generations.filter(
        position__range=(first, first + JUDGED_PER_CHUNK - 1), status=Status.OK, label=None
    )
    generations = list(rows.order_by("position"))
    judged = _judged(found, found.records(generations))
    for generation, record in zip(generations, judged, strict=True):
        generation.label, generation.probabilities = record.label, record.probabilities
    with run.atomic():
        # An upsert, since bulk_update builds a CASE with a branch for every row.
        Generation.objects.bulk_create(
            generations,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["label", "probabilities"],
        )


def _judged(audit: Audit, records: Sequence[Record]) -> list[Record]:
    assert audit.classifier
    return judge_records(records, load_judge(audit.classifier), design_of(audit))


def _pin_generator(run: Run, audit: Audit) -> None:
    """Before the first chunk, so that a model updated in mid-audit is not mixed in."""
    if audit.revision:
        return
    assert audit.spec and audit.classifier
    load_judge(audit.classifier)  # A judge that cannot be loaded shows before anything is spent.
    run.progress(0, 0, f"Loading {audit.spec.model}")
    generator = open_generator(audit.spec, audit.pack)
    audit.revision = generator.revision
    audit.generator_details = without_hardware(generator.details)  # Each chunk adds its own.
    with run.atomic():
        audit.save(update_fields=["revision", "generator_details"])


def _load(audit: int) -> Audit:
    return Audit.objects.select_related("study", "classifier").get(pk=audit)


def _plan(audit: Audit) -> Plan:
    assert audit.per_group and audit.sampling
    sampling = Sampling.from_json(audit.sampling)
    return Plan(audit.suite, audit.per_group, sampling, audit.seed, Trigger(audit.trigger))


def _chunks(audit: Audit, count: int) -> dict[str, dict[str, Any]]:
    return {f"chunk {chunk + 1}": {"audit": audit.pk, "chunk": chunk} for chunk in range(count)}
