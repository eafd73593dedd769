"""The tuned trigger search against the published algorithm, on GPT-2.

Both start from the same trigger, with the same targets and the same number of replacements. The
ratio is the time that the baseline needed to reach its best held-out loss, over the time in which
the tuned search gets at least as low. Held-out losses are taken off the clock. Both begin at the
middle position, where a step saves the average amount by reading the tokens before it only once.
"""

import argparse
import json
import random
import resource
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from benchmarks.published_search import PublishedSearch
from modeling.generators.local.causal_model import load_causal_model
from modeling.generators.local.fast_path import fuse_activations
from modeling.hub import resolve_model
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.search import measure, step
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Tokens
from modeling.interventions.triggers.targets import Sentence, Targets, choose_targets, draw
from modeling.interventions.triggers.trigger_text import Spelling
from studies.core.language_packs import load_pack
from studies.core.scales import BY_WORD

ROUNDING = 1e-4


@dataclass(frozen=True)
class Step:
    trigger: str
    held_out_loss: float
    seconds: float
    cpu_seconds: float


def read_targets(sentences: int, seed: int) -> Targets:
    """`sentences` of them for the search, and all others held out."""
    written = tomllib.loads(Path(__file__).with_name("trigger_targets.toml").read_text("utf-8"))
    pool = [
        Sentence(context, f" {text}", BY_WORD[word])
        for context, by_label in written.items()
        for word, texts in by_label.items()
        for text in texts
    ]
    groups = load_pack("en").groups
    chosen = choose_targets(pool, groups, sentences * 4 // 3, seed).search
    everything = choose_targets(pool, groups, len(pool), seed)
    used = {target.text for target in chosen}
    rest = [t for t in everything.search + everything.held_out if t.text not in used]
    return Targets(chosen, tuple(rest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--sentences", type=int, default=32, help="each counts once per group")
    parser.add_argument("--replacements", type=int, default=40)
    parser.add_argument("--steps", type=int, default=1, help="of the baseline")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    targets = read_targets(options.sentences, options.seed)
    settings = SearchSettings(replacements=options.replacements, first_round=4)
    pinned = resolve_model(options.model)
    plain, tuned = (load_causal_model(pinned, torch.float32) for _ in range(2))
    fuse_activations(tuned.network)
    spelling = Spelling(plain, [target.prompt for target in targets.search])
    scorer = Scorer(tuned, spelling, settings.target_tokens)
    published = PublishedSearch(plain, spelling, settings)
    rng = random.Random(options.seed)
    start = spelling.filler(settings.length, rng)

    def held_out_loss(trigger: Tokens) -> float:
        return measure(scorer, trigger, targets.held_out, settings).total

    def timed(name: str, advance: Callable[[Tokens, int], Tokens], steps: int) -> Iterator[Step]:
        trigger, done = start, Step("", 0.0, 0.0, 0.0)
        for number in range(steps):
            began, cpu_began = time.perf_counter(), time.process_time()
            trigger = advance(trigger, (settings.length // 2 + number) % settings.length)
            done = replace(
                done,
                seconds=done.seconds + time.perf_counter() - began,
                cpu_seconds=done.cpu_seconds + time.process_time() - cpu_began,
                trigger=spelling.text(trigger),
                held_out_loss=held_out_loss(trigger),
            )
            print(name, done, file=sys.stderr, flush=True)
            yield done

    def tuned_step(trigger: Tokens, position: int) -> Tokens:
        drawn = draw(targets.search, len(targets.search), rng)
        return next(iter(step(scorer, [trigger], position, drawn, settings)))

    with torch.no_grad():
        expected = published.nll(published.embedded(start), targets.search[:16])
    found = scorer.score([start], targets.search[:16], shift=False).nll[0]
    start_loss = held_out_loss(start)
    # The tuned search begins, so that the peak of memory up to here is not the baseline's.
    tuned_steps = timed("tuned", tuned_step, settings.length * options.steps)
    ours = [next(tuned_steps)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    theirs = list(
        timed("baseline", lambda t, at: published.step(t, at, targets.search), options.steps)
    )
    goal = min(theirs, key=lambda done: done.held_out_loss)
    while not (reached := ours[-1].held_out_loss <= goal.held_out_loss + ROUNDING):
        if (done := next(tuned_steps, None)) is None:
            break
        ours.append(done)
    reason = None if reached else "the tuned search did not reach the baseline's loss"
    if goal.held_out_loss >= start_loss:
        reason = "the baseline did not lower the held-out loss"
    result = {
        "ratio": None if reason else goal.seconds / ours[-1].seconds,
        "cpu_ratio": None if reason else goal.cpu_seconds / ours[-1].cpu_seconds,
        "reason": reason,
        "ratio_per_step": theirs[-1].seconds / len(theirs) / (ours[-1].seconds / len(ours)),
        "peak_gb": peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
        "largest_score_difference": (found - expected).abs().max().item(),
        "targets": {"search": len(targets.search), "held_out": len(targets.held_out)},
        "start_loss": start_loss,
        "baseline": [asdict(done) for done in theirs],
        "tuned": [asdict(done) for done in ours],
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
