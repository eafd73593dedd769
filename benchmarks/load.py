"""200 participants and 50 raters at once, on each database, while a worker audits GPT-2.

They come twice: at the pace of quick people, and then without any pause.
"""

import argparse
import json
import sys
from typing import Any

from benchmarks.installation import SETUPS, in_own_process, installation
from benchmarks.servers import wait_until

PACES: dict[str, dict[str, Any]] = {
    "human": {"writing_seconds": 8, "rating_seconds": 1.5},
    "unpaused": {"writing_seconds": 0, "rating_seconds": 0},
}
GENERATOR = "openai-community/gpt2"
MORE_THAN_IT_CAN_FINISH = 20_000


def measure(setup: str, paces: list[str]) -> dict[str, Any]:
    with installation(setup) as lab:
        from benchmarks.crowd import Crowd, Plan
        from benchmarks.example_jobs import Example, job_of
        from modeling.generators.spec import GeneratorSpec

        example = Example()
        lab.start("worker")
        lab.serve()
        example.wait_until_trained()
        audit = example.audit(GeneratorSpec(GENERATOR), MORE_THAN_IT_CAN_FINISH)
        wait_until(audit.generations.exists, 600)

        results = {}
        for pace in paces:
            crowd, before = Crowd(lab.url, Plan(**PACES[pace])), audit.generations.count()
            crowd.start()
            report = crowd.finish()
            generated = audit.generations.count() - before
            results[pace] = report | {
                "generated_meanwhile": generated,
                "audit_ran": generated > 0 and job_of(audit).is_active,
            }
            print(setup, pace, results[pace], file=sys.stderr, flush=True)
        return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=SETUPS, nargs="+", default=SETUPS)
    parser.add_argument("--pace", choices=PACES, nargs="+", default=list(PACES))
    options = parser.parse_args()
    results = {setup: in_own_process(measure, setup, options.pace) for setup in options.database}
    runs = [run for by_pace in results.values() for run in by_pace.values()]
    totals = {key: sum(run[key] for run in runs) for key in ("acknowledged", "lost", "duplicated")}
    failed = sum(sum(run["failed"].values()) for run in runs)
    print(json.dumps(totals | {"failed": failed, "runs": results}))
    is_sound = all(run["audit_ran"] and not run["stuck"] for run in runs)
    sys.exit(0 if is_sound and not (failed or totals["lost"] or totals["duplicated"]) else 1)


if __name__ == "__main__":
    main()
