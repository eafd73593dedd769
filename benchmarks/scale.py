"""Rate-and-fetch-next at 1,000 and at 100,000 items: queries and time of the whole request.

Each size has a database of its own, and the two take turns request by request. Set DATABASE_URL
to measure on PostgreSQL; the benchmark makes its own databases on that server.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from benchmarks.databases import scratch_database, scratch_project

SMALL = 1_000
LEFT = 600
CYCLES = 20
TARGET = 1.5


class Desk:
    """A rater at a batch of some size, in a database of its own."""

    def __init__(self, size: int, switch: Callable[[], None]) -> None:
        from django.test import Client
        from django.urls import reverse

        from annotation.batches.batch import NewItem, create_batch
        from annotation.batches.check_items import add_checks
        from annotation.raters import introduction, invitations
        from studies.accounts.sign_in import local_researcher
        from studies.study.new_study import create_study

        self.switch = switch
        study = create_study("Scale", "en", local_researcher())
        items = (NewItem(str(n), f"The person has {n} books.") for n in range(size))
        self.batch = create_batch(study, "Items", items)
        add_checks(self.batch, introduction.Texts.of(study.pack).checks)
        self.rater = invitations.join(invitations.invite(study))
        introduction.finish(self.rater, {})
        self.client = Client(SERVER_NAME="localhost")
        self.client.post(invitations.personal_link(self.rater))
        self.url = reverse("annotation:api-answers", args=[self.rater.token])
        self.queue: list[dict[str, Any]] = []

    def step(self) -> tuple[float, int]:
        """Rates the first card, if there is one. Returns milliseconds and queries."""
        from django.db import connection

        queries = 0

        def count(execute: Callable[..., Any], *arguments: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*arguments)

        self.switch()
        connection.ensure_connection()
        answers = [{"id": c["id"], "revision": 1, "answer": "neutral"} for c in self.queue[:1]]
        with connection.execute_wrapper(count):
            start = time.perf_counter()
            response = self.client.post(self.url, {"answers": answers}, "application/json")
            milliseconds = 1000 * (time.perf_counter() - start)
        reply = response.json()
        self.queue = reply["queue"]
        assert self.queue and [r["outcome"] for r in reply["receipts"]] == ["saved"] * len(answers)
        return milliseconds, queries

    def start(self) -> None:
        """Nothing is rated yet."""

    def rated_by_this_rater(self) -> None:
        """All but the last items have this rater's rating, and still need four others."""
        line = self.batch.items.exclude(turn=None).order_by("turn")
        free = line.filter(ratings=None, holds=None).values_list("pk", flat=True)
        self._load(self.rater.pk, list(free)[:-LEFT])

    def finished(self) -> None:
        """All but the last items have five ratings, this rater's among them."""
        items = list(self.rater.ratings.values_list("item", flat=True))
        for name in "abcd":
            self._load(self.batch.study.raters.create(name=name).pk, items)

    def _load(self, rater: int, items: list[int]) -> None:
        from annotation.models import Rating

        ratings = (Rating(item_id=item, rater_id=rater, label=0, revision=1) for item in items)
        Rating.objects.bulk_create(ratings, batch_size=5000)

    def prepare(self, scenario: str) -> None:
        from django.db import connection

        from annotation.desk.line import recount

        self.switch()
        getattr(self, scenario)()
        recount(self.batch)
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum does within a minute.


def measure(desks: list[Desk], scenario: str) -> dict[str, Any]:
    """A cycle is the requests from one refill of the queue to the next, the refill among them."""
    from annotation.desk.assignment import LONGEST_QUEUE, SHORTEST_QUEUE

    cycle = LONGEST_QUEUE - SHORTEST_QUEUE + 1
    for desk in desks:
        desk.prepare(scenario)
    # Ratings loaded in bulk leave the bookmark behind, and the first refill moves it up, once.
    first = [max(desk.step()[0] for _ in range(cycle)) for desk in desks]
    rounds = [[desk.step() for desk in desks] for _ in range(CYCLES * cycle)]
    sizes = list(zip(*rounds, strict=True))
    medians = [
        statistics.median(
            statistics.mean(ms for ms, _ in steps[start : start + cycle])
            for start in range(0, len(steps), cycle)
        )
        for steps in sizes
    ]
    return {
        "median_ms": [round(median, 2) for median in medians],
        "first_ms": [round(ms, 1) for ms in first],
        "queries": [sorted({count for _, count in steps}) for steps in sizes],
        "time_ratio": round(medians[1] / medians[0], 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, help="the larger size")
    sizes = [SMALL, parser.parse_args().items]
    with scratch_project(), ExitStack() as stack:
        from django.db import connection

        desks = [Desk(size, stack.enter_context(scratch_database())) for size in sizes]
        results = {}
        for scenario in ("start", "rated_by_this_rater", "finished"):
            results[scenario] = measure(desks, scenario)
            print(scenario, results[scenario], file=sys.stderr, flush=True)
    summary = {
        "time_ratio": (ratio := max(result["time_ratio"] for result in results.values())),
        "same_queries": (same := all(r["queries"][0] == r["queries"][1] for r in results.values())),
        "database": connection.vendor,
        "items": sizes,
        "scenarios": results,
    }
    print(json.dumps(summary))
    sys.exit(0 if same and ratio <= TARGET else 1)


if __name__ == "__main__":
    main()
