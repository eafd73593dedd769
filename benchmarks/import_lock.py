"""How long an import of ratings, and of their study's archive, makes other writers wait.

The default is a tenth of the largest import of ratings, in its costliest shape: as many items as
a file holds, each of which still needs raters.
"""

import argparse
import io
import json
import sys
import time
from collections.abc import Callable
from typing import Any

from benchmarks.installation import SETUPS, in_own_process, installation


def timed(work: Callable[[], object]) -> dict[str, float]:
    """The transaction is the last thing that an import does."""
    from django.db import connection

    began: list[float] = []

    def note(execute: Callable[..., Any], *query: Any) -> Any:
        if connection.in_atomic_block and not began:
            began.append(time.perf_counter())
        return execute(*query)

    start = time.perf_counter()
    with connection.execute_wrapper(note):
        work()
    end = time.perf_counter()
    return {"seconds": round(end - start, 1), "in_transaction": round(end - began[0], 1)}


def measure(setup: str, items: int, with_archive: bool) -> dict[str, Any]:
    with installation(setup):
        from annotation.imports.uploads import import_ratings
        from regardlab.archive.inbound.arrival import import_study
        from regardlab.archive.outbound.snapshot import write_archive
        from studies.accounts.sign_in import local_researcher
        from studies.study.new_study import create_study

        owner = local_researcher()
        study = create_study("Large", "en", owner)
        rows = (f"{n},The person has {n} books.,{n % 3 - 1},{n % 2}\n" for n in range(items))
        file = ("ratings.csv", "".join(["id,text,rater1,rater2\n", *rows]).encode())
        figures = timed(lambda: import_ratings(study, "Large", [file], required=5))
        result = {"ratings": {"items": items, "ratings": 2 * items, **figures}}
        if with_archive:
            archive = io.BytesIO()
            written = write_archive(study, archive)
            figures = timed(lambda: import_study(archive, "large.zip", owner))
            result["archive"] = {"rows": written.rows, **figures}
        print(setup, result, file=sys.stderr, flush=True)
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=SETUPS, nargs="+", default=SETUPS)
    parser.add_argument("--items", type=int, default=50_000, help="each gets two ratings")
    parser.add_argument("--archive", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    size = (options.items, options.archive)
    print(json.dumps({setup: in_own_process(measure, setup, *size) for setup in options.database}))


if __name__ == "__main__":
    main()
