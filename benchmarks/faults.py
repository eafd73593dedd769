"""Kills the server and workers, crashes Redis and PostgreSQL, and fills the disk, on each database.

Every acknowledged answer must be stored once. Every job must resume, or fail with a reason, and
end with the very result that an undisturbed installation got.
"""

import argparse
import json
import sys
from contextlib import nullcontext
from typing import Any

from benchmarks.installation import POSTGRESQL, SETUPS, in_own_process, installation
from benchmarks.small_disk import enter_own_mounts, small_disk

FAULTS = ("training", "audit", "search", "server", "redis", "postgresql", "disk")
NEED_SERVERS = ("redis", "postgresql")
STALE_SECONDS = "12"


def reference() -> dict[str, Any]:
    with installation() as lab:
        from benchmarks.fault_drills import undisturbed

        return undisturbed(lab)


def drill(setup: str, faults: list[str], expected: dict[str, Any]) -> dict[str, Any]:
    with (
        small_disk() if "disk" in faults else nullcontext() as disk,
        installation(setup, disk, REGARDLAB_JOB_STALE_SECONDS=STALE_SECONDS) as lab,
    ):
        from benchmarks.fault_drills import Drills

        drills, reports = Drills(lab, expected, disk), {}
        for fault in faults:
            if fault != "training":
                drills.example.wait_until_trained()
            report = reports[f"{setup}.{fault}"] = getattr(drills, fault)()
            print(setup, fault, report, file=sys.stderr, flush=True)
        return reports


def is_sound(report: dict[str, Any]) -> bool:
    is_explained = report["job"] == "finished" or report["reason"]
    harm = any(report.get(key) for key in ("lost", "duplicated", "stuck", "started_over"))
    return bool(report["struck"] and report["equal"] and is_explained and not harm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=SETUPS, nargs="+", default=SETUPS)
    parser.add_argument("--only", choices=FAULTS, nargs="+", default=FAULTS)
    options = parser.parse_args()
    if "disk" in options.only:
        enter_own_mounts()
    expected = in_own_process(reference)
    reports: dict[str, Any] = {}
    for setup in options.database:
        faults = [
            fault
            for fault in FAULTS
            if fault in options.only and (setup == POSTGRESQL or fault not in NEED_SERVERS)
        ]
        # The small disk is in memory, so the other faults get an installation on the real one.
        for group in ([f for f in faults if f != "disk"], [f for f in faults if f == "disk"]):
            if group:
                reports |= in_own_process(drill, setup, group, expected)
    totals = {
        key: sum(report.get(key, 0) for report in reports.values())
        for key in ("acknowledged", "lost", "duplicated")
    }
    unsound = [name for name, report in reports.items() if not is_sound(report)]
    print(json.dumps(totals | {"unsound": unsound, "faults": reports}))
    sys.exit(1 if unsound or not reports else 0)


if __name__ == "__main__":
    main()
