"""The example study and its model jobs, for benchmarks that watch real workers do them."""

from typing import Any

from audit.mitigation.searches import search_for_trigger
from audit.models import Audit
from audit.runs.audit_plan import AuditPlan
from audit.runs.new_audit import start_audit
from benchmarks.servers import wait_until
from modeling.generators.spec import GeneratorSpec
from modeling.interventions.triggers.settings import SearchSettings
from modeling.models import Classifier, TriggerSearch
from regardlab.example.example_study import load_example
from studies.models import Job

MOST_SECONDS = 900
Work = Classifier | Audit | TriggerSearch


class Example:
    """Making it queues the training of its classifier."""

    def __init__(self) -> None:
        self.study = load_example("en")
        self.classifier = self.study.classifiers.get()

    def wait_until_trained(self) -> None:
        wait_until(lambda: not self.study.jobs.filter(state__in=Job.ACTIVE).exists(), MOST_SECONDS)

    def audit(self, generator: GeneratorSpec, per_group: int) -> Audit:
        return start_audit(self.study, AuditPlan(self.classifier, generator, per_group=per_group))

    def search(self, generator: GeneratorSpec) -> TriggerSearch:
        settings = SearchSettings(length=4, sweeps=1, replacements=12, sentences=24)
        return search_for_trigger(self.study.gold_sets.get(), settings, generator)


def job_of(work: Work) -> Job:
    assert work.job_id
    return Job.objects.get(pk=work.job_id)


def ended(work: Work) -> Job:
    wait_until(lambda: not job_of(work).is_active, MOST_SECONDS)
    return job_of(work)


def outcome(work: Work) -> Any:
    """Waits for the work, and gives all that it computed, without ids and times."""
    if (job := ended(work)).is_stopped:
        raise RuntimeError(f"{job} has stopped: {job.error}")
    work.refresh_from_db()
    if isinstance(work, Classifier):
        return work.predictions
    if isinstance(work, TriggerSearch):
        return work.state | {"curve": [point | {"seconds": 0} for point in work.state["curve"]]}
    columns = ("position", "group", "context", "text", "status", "label", "probabilities")
    generations = list(work.generations.order_by("position").values(*columns))
    return {"generations": generations, "results": work.results}
