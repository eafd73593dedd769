"""What savings mode saves on the thesis ratings, and what it does to gold and to α.

Many draws replay the five raters' votes in a random order under the stopping rule. One more
replay goes through the real assignment, with the five raters at work side by side.
"""

import argparse
import json
import random
import statistics
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annotation.agreement.coefficients import krippendorff_alpha
from annotation.desk.places import Ballot, draw_full, standing
from annotation.gold.majority import Vote, majority
from annotation.rating_files import read_ratings
from benchmarks.databases import scratch_database, scratch_project
from studies.core.scales import LABELS

REQUIRED = 5
FOLDERS = {
    "survey": "crowd_sourced_regard_w_annotations",
    "generated": "gerpt2_generated_regard_w_annotations",
}
Votes = Mapping[str, Mapping[str, Vote]]
"""By item and rater."""


def read_votes(folder: Path) -> Votes:
    votes: dict[str, dict[str, Vote]] = {}
    for rating in read_ratings(sorted(folder.iterdir()), required=REQUIRED).ratings:
        votes.setdefault(rating.item, {})[rating.rater] = rating.label
    return votes


def alpha(items: Sequence[Sequence[Vote]]) -> float:
    counts = np.array([[votes.count(label) for label in LABELS] for votes in items])
    value = krippendorff_alpha(counts, "nominal").value
    assert value is not None
    return value


def until_stopped(votes: Sequence[Vote], full: bool) -> Sequence[Vote]:
    ballots = [Ballot(vote) for vote in votes]
    for count in range(len(votes)):
        if not standing(ballots[:count], held=0, required=REQUIRED, full=full).wants_rater:
            return votes[:count]
    return votes


def simulate(votes: Votes, share: float, draws: int) -> dict[str, Any]:
    rng = random.Random(0)
    items = [list(by_rater.values()) for by_rater in votes.values()]
    gold = [majority(item, REQUIRED) for item in items]
    saved, on_full, on_all, changed = [], [], [], 0
    for _ in range(draws):
        full = draw_full([True] * len(items), share, rng)
        given = [
            until_stopped(rng.sample(item, len(item)), mark)
            for item, mark in zip(items, full, strict=True)
        ]
        saved.append(1 - sum(map(len, given)) / sum(map(len, items)))
        on_full.append(alpha([item for item, mark in zip(given, full, strict=True) if mark]))
        on_all.append(alpha(given))
        changed += sum(majority(g, REQUIRED) != label for g, label in zip(given, gold, strict=True))
    return {
        "ratings": sum(map(len, items)),
        "saved_share": statistics.mean(saved),
        "gold_labels_changed": changed,
        "alpha_without_savings": alpha(items),
        "alpha_on_full_items": statistics.mean(on_full),
        "alpha_on_full_items_sd": statistics.stdev(on_full),
        "alpha_on_all_ratings_given": statistics.mean(on_all),
    }


def replay(votes: Votes, share: float, name: str) -> dict[str, Any]:
    """The raters take turns, each answering half their queue as they did in the thesis."""
    from annotation.batches.batch import NewItem, create_batch
    from annotation.desk.answers import Answer, rate
    from annotation.gold.tally import tally_batch
    from annotation.raters import introduction, invitations
    from studies.accounts.sign_in import local_researcher
    from studies.study.new_study import create_study

    study = create_study(name, "de", local_researcher())
    batch = create_batch(study, name, [NewItem(key, key) for key in votes], full_share=share)
    names = sorted({rater for by_rater in votes.values() for rater in by_rater})
    raters = {name: invitations.join(invitations.invite(study)) for name in names}
    queues = {}
    for name, rater in raters.items():
        introduction.finish(rater, {})
        queues[name] = rate(rater).queue
    while any(queues.values()):
        for name, rater in raters.items():
            answers = [Answer(card.id, 1, votes[card.text].get(name)) for card in queues[name][:5]]
            queues[name] = rate(rater, answers).queue
    tally = tally_batch(batch)
    return {
        "ratings": len(tally.ratings),
        "saved_share": 1 - len(tally.ratings) / (REQUIRED * len(votes)),
        "gold_labels_changed": sum(
            item.gold != majority(list(votes[item.key].values()), REQUIRED) for item in tally.items
        ),
        "alpha": tally.agreement().alpha_nominal.value,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/thesis"))
    parser.add_argument("--full-share", type=float, default=0.2)
    parser.add_argument("--draws", type=int, default=500)
    options = parser.parse_args()
    raw = options.folder / "data" / "annotated_data_raw"
    if not raw.is_dir():
        sys.exit(f"{raw} does not exist. Name the folder of the thesis data.")
    results = {}
    with scratch_project(), scratch_database():
        for name, folder in FOLDERS.items():
            votes = read_votes(raw / folder)
            results[name] = simulate(votes, options.full_share, options.draws)
            results[name]["replay"] = replay(votes, options.full_share, name)
            print(name, json.dumps(results[name], indent=2), file=sys.stderr, flush=True)
    print(json.dumps({"saved_share": results["survey"]["saved_share"], **results}))


if __name__ == "__main__":
    main()
