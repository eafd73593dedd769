"""Rate-and-fetch-next beside Label Studio's: two real servers on SQLite, and the same items.

One client stores a label and gets the next item, as each product's rating page does, with as many
raters in turn as an item needs. The products alternate in short rounds, so that other load on the
machine hits both alike. `ratio` is Label Studio's mean time over ours.
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks import label_studio
from benchmarks.installation import installation
from studies.core.scales import BY_WORD

ITEMS = 1_000
WARM_UP = 10
ROUND = 30
"""Ratings. With one rater or five, each round holds its share of the refills of our queues."""
TARGET = 5


class Batch:
    def __init__(self, texts: Sequence[str], required: int) -> None:
        from annotation.batches.batch import NewItem, create_batch
        from studies.accounts.sign_in import local_researcher
        from studies.study.new_study import create_study

        self.study = create_study(f"{required} an item", "en", local_researcher())
        items = (NewItem(str(number), text) for number, text in enumerate(texts))
        create_batch(self.study, "Items", items, required=required)

    def stored(self) -> list[tuple[str, str, str]]:
        """The rater, text and label of each rating that counts."""
        from annotation.models import Rating

        words = {label.value: word for word, label in BY_WORD.items()}
        ratings = Rating.objects.counted().filter(rater__study=self.study)
        rows = ratings.values_list("rater__name", "item__text", "label")
        return [(name, text, words[label]) for name, text, label in rows if label is not None]


class Rater:
    """Signs in with the personal link, and sends one answer a request."""

    def __init__(self, url: str, batch: Batch) -> None:
        from annotation.raters import introduction, invitations

        rater = invitations.join(invitations.invite(batch.study))
        introduction.finish(rater, {})
        self.name, self.route = rater.name, f"/api{rater.path}answers/"
        self.client = httpx.Client(base_url=url, timeout=120, trust_env=False)
        link = urlsplit(invitations.personal_link(rater)).path
        self.client.get(link).raise_for_status()
        self._post(link)
        self._send([])

    def rate(self, word: str) -> str:
        card = self.card
        self._send([{"id": card["id"], "revision": 1, "answer": word, "seconds": 2.5}])
        return card["text"]

    def _send(self, answers: list[dict[str, Any]]) -> None:
        reply = self._post(self.route, json={"answers": answers}).raise_for_status().json()
        self.card = reply["queue"][0]

    def _post(self, path: str, **content: Any) -> httpx.Response:
        token = self.client.cookies["csrftoken"]
        return self.client.post(path, headers={"X-CSRFToken": token}, **content)


@dataclass
class Lane:
    """A product's raters, with a way to connect."""

    raters: Sequence[Rater | label_studio.Annotator]
    connection: str = "keep-alive"
    milliseconds: list[float] = field(default_factory=list)
    given: list[tuple[str, str, str]] = field(default_factory=list)

    def run(self, ratings: int) -> None:
        for turn in range(ratings):
            rater, word = self.raters[turn % len(self.raters)], random.choice(list(BY_WORD))
            rater.client.headers["Connection"] = self.connection
            start = time.perf_counter()
            text = rater.rate(word)
            self.milliseconds.append(1000 * (time.perf_counter() - start))
            self.given.append((rater.name, text, word))


def measure(our_url: str, their_url: str, required: int, rounds: int) -> dict[str, Any]:
    texts = [f"The person was known for owning {number} books." for number in range(ITEMS)]
    batch, project = Batch(texts, required), label_studio.Project(their_url, texts, required)
    annotators = [label_studio.Annotator(project) for _ in range(required)]
    ours = Lane([Rater(our_url, batch) for _ in range(required)])
    # Label Studio's server leaves Nagle's algorithm on, which can stall a reply on a connection
    # that is kept alive. It is measured both ways, and the faster one counts.
    kept, fresh = Lane(annotators), Lane(annotators, "close")
    lanes = {"regardlab": ours, "label_studio": kept, "label_studio_new_connections": fresh}
    for ratings in (WARM_UP, *[ROUND] * rounds):
        for lane in lanes.values():
            lane.run(ratings)
    times = {name: lane.milliseconds[WARM_UP:] for name, lane in lanes.items()}
    our_mean, *their_means = means = [statistics.mean(each) for each in times.values()]
    return {
        "ratio": round(min(their_means) / our_mean, 2),
        "all_stored": sorted(batch.stored()) == sorted(ours.given)
        and sorted(project.stored()) == sorted(kept.given + fresh.given),
        "ratings": rounds * ROUND,
        "mean_ms": {name: round(mean, 1) for name, mean in zip(times, means, strict=True)},
        "median_ms": {name: round(statistics.median(each), 1) for name, each in times.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--label-studio",
        type=Path,
        metavar="VENV",
        help="a virtual environment that has it; otherwise it is installed into the cache folder",
    )
    parser.add_argument(
        "--rounds", type=int, choices=range(1, 16), default=4, metavar="1..15", help="of 30 ratings"
    )
    options = parser.parse_args()
    environment = options.label_studio or label_studio.install()
    results = {}
    with label_studio.serve(environment) as their_url, installation() as ours:
        ours.serve()
        for name, required in (("five_ratings_an_item", 5), ("one_rating_an_item", 1)):
            results[name] = measure(ours.url, their_url, required, options.rounds)
            print(name, results[name], file=sys.stderr, flush=True)
        version = httpx.get(f"{their_url}/api/version/", trust_env=False).json()["release"]
    ratio = min(result["ratio"] for result in results.values())
    all_stored = all(result["all_stored"] for result in results.values())
    summary = {"ratio": ratio, "all_stored": all_stored, "peer": f"Label Studio {version}"}
    print(json.dumps(summary | {"items": ITEMS, **results}))
    sys.exit(0 if all_stored and ratio >= TARGET else 1)


if __name__ == "__main__":
    main()
