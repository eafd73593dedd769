"""Each fault of the `faults` benchmark: when it strikes, and what is checked afterwards."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db import connection

from audit.models import Audit
from benchmarks.crowd import Crowd, Plan
from benchmarks.example_jobs import MOST_SECONDS, Example, Work, ended, job_of, outcome
from benchmarks.installation import Installation, kill
from benchmarks.servers import PostgreSQL, Redis, wait_until
from benchmarks.small_disk import filled
from modeling.generators.spec import GeneratorSpec
from modeling.models import TriggerSearch
from regardlab.archive.verification.differences import differences
from studies import jobs
from studies.models import Job

GENERATOR = GeneratorSpec("distilbert/distilgpt2")
PER_GROUP = 300
CROWD = Plan(sentences=4, ratings=24)
OUTAGE_SECONDS = 5

Report = dict[str, Any]


def undisturbed(lab: Installation) -> dict[str, Any]:
    example = Example()
    lab.start("worker")
    return {
        "training": outcome(example.classifier),
        "audit": outcome(example.audit(GENERATOR, PER_GROUP)),
        "search": outcome(example.search(GENERATOR)),
    }


class Drills:
    """`struck` in a report says that the fault really met the work that it was meant for."""

    def __init__(self, lab: Installation, expected: dict[str, Any], disk: Path | None) -> None:
        self.lab, self.expected, self.small_disk = lab, expected, disk
        self.example = Example()
        self.web, self.worker = lab.serve(), lab.start("worker")

    def training(self) -> Report:
        classifier = self.example.classifier
        return self._kill_worker(
            "training", classifier, lambda: len(job_of(classifier).checkpoint) > 1
        )

    def audit(self) -> Report:
        audit = self.example.audit(GENERATOR, PER_GROUP)
        steps = job_of(audit).steps

        def is_in_a_later_chunk() -> bool:
            return {Job.State.DONE, Job.State.RUNNING} <= {step.state for step in steps.all()}

        return self._kill_worker("audit", audit, is_in_a_later_chunk, after=1)

    def search(self) -> Report:
        search = self.example.search(GENERATOR)
        return self._kill_worker("search", search, lambda: job_of(search).done > 0)

    def server(self) -> Report:
        def kill_and_start() -> None:
            kill(self.web)
            self.web = self.lab.serve()

        return self._under_load(kill_and_start, at=(0.1, 0.4, 0.7))

    def redis(self) -> Report:
        """Redis comes back empty, so the audit's remaining chunks have left the queue."""
        assert self.lab.redis
        return self._under_load(_restart(self.lab.redis), at=(0.1,), fails_requests=False)

    def postgresql(self) -> Report:
        assert self.lab.postgresql
        return self._under_load(_restart(self.lab.postgresql), at=(0.1, 0.5))

    def disk(self) -> Report:
        def fill_and_free() -> None:
            assert self.small_disk
            with filled(self.small_disk):
                time.sleep(4 * OUTAGE_SECONDS)
            if self.lab.postgresql and not self.lab.postgresql.is_running:
                self.lab.postgresql.start()  # It stops itself when it cannot write its log.

        return self._under_load(fill_and_free, at=(0.1,))

    def _kill_worker(
        self, kind: str, work: Work, is_midway: Callable[[], bool], after: float = 0
    ) -> Report:
        wait_until(lambda: is_midway() or not job_of(work).is_active, MOST_SECONDS)
        time.sleep(after)
        kill(self.worker)
        struck = work.study.jobs.filter(state=Job.State.RUNNING).exists()
        saved = _saved(work)
        self.worker = self.lab.start("worker")
        fate = self._fate(kind, work)
        return {"struck": struck, **fate, "started_over": _saved(work)[: len(saved)] != saved}

    def _under_load(
        self, fault: Callable[[], None], at: tuple[float, ...], fails_requests: bool = True
    ) -> Report:
        """The fault strikes when these shares of the crowd's answers are in."""
        crowd, met_audit = Crowd(self.lab.url, CROWD), []
        audit = self.example.audit(GENERATOR, PER_GROUP)
        chunks = job_of(audit).steps
        wait_until(chunks.exists, MOST_SECONDS)
        crowd.start()
        for share in at:
            while crowd.share_done < share and not crowd.is_done:
                time.sleep(0.1)
            met_audit.append(chunks.filter(state=Job.State.QUEUED).exists())
            connection.close()
            fault()
        report = crowd.finish()
        struck = any(met_audit) and bool(report["failed"]) == fails_requests
        return {"struck": struck, **report, **self._fate("audit", audit)}

    def _fate(self, kind: str, work: Work) -> Report:
        """A job that has failed is resumed, as its researcher would do."""
        job = ended(work)
        jobs.retry(job)
        different = list(differences(self.expected[kind], outcome(work)))
        return {
            "job": "failed" if job.is_stopped else "finished",
            "interruptions": job.crashes + sum(step.crashes for step in job.steps.all()),
            "reason": job.error,
            "equal": not different,
            "differences": different[:5],
        }


def _saved(work: Work) -> list[Any]:
    """What a job that started over would have made anew: its rows' ids, or its steps' times."""
    work.refresh_from_db()
    if isinstance(work, Audit):
        return list(work.generations.order_by("pk").values_list("pk"))
    return work.state["curve"] if isinstance(work, TriggerSearch) else []


def _restart(server: PostgreSQL | Redis) -> Callable[[], None]:
    def crash_and_start() -> None:
        server.stop()
        time.sleep(OUTAGE_SECONDS)
        server.start()

    return crash_and_start
