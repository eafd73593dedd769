"""Input just past each stated limit, sent to a real server that runs under a memory cap.

Each must get the right refusal, with the limit in it, and change nothing that is stored. It may
cost the server a second of processor time, which other work on the machine changes less than it
does the clock's. The cases marked `needs_reading` show their excess late in a large file: they are
counted under `over_a_second` like the others, and fail only past `READING_SECONDS`. It needs Linux.
"""

import argparse
import json
import re
import sys
from importlib import import_module
from typing import Any

from benchmarks.installation import installation

PARTS = ("files", "tables", "fields", "rates")
CAP_MB = 1500
SECONDS, READING_SECONDS = 1, 15


def attempt(lab: Any, case: Any) -> dict[str, Any]:
    before = lab.stored()
    reply = case.send()
    checks = {
        f"status {reply.status}": reply.status == case.status,
        f"message {reply.text[:300]!r}": re.search(case.message, reply.text),
        "something was stored": lab.stored() == before,
        "too slow": reply.cpu_seconds < (READING_SECONDS if case.needs_reading else SECONDS),
    }
    problems = [problem for problem, passed in checks.items() if not passed]
    figures = f"{reply.cpu_seconds:6.2f} s of CPU {reply.seconds:6.2f} s {reply.peak_mb:5} MB"
    print(figures, f" {case.limit} ({case.form})", *problems, file=sys.stderr, flush=True)
    return {
        "limit": case.limit,
        "form": case.form,
        "seconds": round(reply.seconds, 3),
        "cpu_seconds": round(reply.cpu_seconds, 2),
        "peak_mb": reply.peak_mb,
        "problems": problems,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, nargs="+", default=PARTS)
    parts = parser.parse_args().part
    # Each of OpenBLAS's threads would reserve its buffers from the cap, however many cores.
    with installation(OPENBLAS_NUM_THREADS="1") as place:
        from benchmarks.oversized.lab import Lab

        lab, results = Lab(place, CAP_MB), []
        for part in parts:
            lab.serve()
            cases = import_module(f"benchmarks.oversized.{part}").cases(lab)
            results += [attempt(lab, case) for case in cases]
        cap_bites = lab.cap_bites()
    summary = {
        "cases": len(results),
        "failed": sum(bool(result["problems"]) for result in results),
        "over_a_second": sum(result["cpu_seconds"] >= SECONDS for result in results),
        "cap_mb": CAP_MB,
        "cap_bites": cap_bites,
        "peak_mb": max(result["peak_mb"] for result in results),
    }
    print(json.dumps(summary | {"results": results}))
    sys.exit(0 if cap_bites and not summary["failed"] else 1)


if __name__ == "__main__":
    main()
