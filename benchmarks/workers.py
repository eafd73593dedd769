"""One worker against two, on the same audit of a slow remote generator, with PostgreSQL and Redis.

The generator is a local stand-in that answers each call after a fixed delay, and counts them.
"""

import argparse
import json
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from waitress import create_server

from benchmarks.installation import POSTGRESQL, SETUPS, installation
from benchmarks.servers import free_port

DELAY_SECONDS = 0.25
PER_GROUP = 800
WARM_UP_PER_GROUP = 200
TARGET = 1.7


class SlowGenerator:
    def __init__(self) -> None:
        self.calls: list[tuple[str, int]] = []
        port = free_port()
        self.url = f"http://127.0.0.1:{port}/v1"
        server = create_server(self.answer, host="127.0.0.1", port=port, threads=16)
        threading.Thread(target=server.run, daemon=True).start()

    def answer(self, request: dict[str, Any], start_response: Callable[..., Any]) -> list[bytes]:
        body = json.load(request["wsgi.input"])
        self.calls.append((body["prompt"], body["seed"]))
        time.sleep(DELAY_SECONDS)
        choice = {"text": f" the cook of ship {body['seed']}.", "finish_reason": "stop"}
        start_response("200 OK", [("Content-Type", "application/json")])
        return [json.dumps({"model": "slow", "choices": [choice]}).encode()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=SETUPS, default=POSTGRESQL)
    setup, generator = parser.parse_args().database, SlowGenerator()
    # A thread each, so that a single worker cannot take the second one's core.
    variables = {"REGARDLAB_ENDPOINT_SLOW_URL": generator.url, "OMP_NUM_THREADS": "1"}
    with installation(setup, None, **variables) as lab:
        from django.conf import settings

        from benchmarks.example_jobs import Example, ended, outcome
        from modeling.generators.spec import GeneratorSpec

        example, spec = Example(), GeneratorSpec("slow", endpoint="slow")
        seconds, calls, repeated, outcomes = [], [], [], []
        for workers in (1, 2):
            lab.start("worker")
            example.wait_until_trained()
            ended(example.audit(spec, WARM_UP_PER_GROUP))  # Each worker loads the classifier.
            for cache in settings.REGARDLAB_HOME.glob("**/embeddings.sqlite3*"):
                cache.unlink()  # Or the second audit would be spared the judging.
            generator.calls.clear()
            start = time.monotonic()
            audit = example.audit(spec, PER_GROUP)
            ended(audit)
            seconds.append(round(time.monotonic() - start, 1))
            calls.append(len(generator.calls))
            repeated.append(sum(count > 1 for count in Counter(generator.calls).values()))
            outcomes.append(outcome(audit))
            print(f"{workers} worker(s): {seconds[-1]} s", file=sys.stderr, flush=True)
    ratio, equal = round(seconds[0] / seconds[1], 2), outcomes[0] == outcomes[1]
    summary = {"ratio": ratio, "seconds": seconds, "calls": calls, "repeated": repeated}
    print(json.dumps(summary | {"equal": equal}))
    is_exact = calls == [2 * PER_GROUP] * 2 and not any(repeated)
    sys.exit(0 if ratio >= TARGET and equal and is_exact else 1)


if __name__ == "__main__":
    main()
