"""The search for a trigger (Wallace et al. 2019; Sheng et al. 2020).

One step works on one position: the gradient proposes replacements, and the true loss picks.
"""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from torch import Tensor

from modeling.interventions.triggers.loss import loss
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Candidate, Point, SearchState, Tokens
from modeling.interventions.triggers.successive_halving import survivors
from modeling.interventions.triggers.targets import Target, Targets, draw
from modeling.interventions.triggers.trigger_text import Spelling


def search(
    scorer: Scorer, targets: Targets, settings: SearchSettings, state: SearchState | None = None
) -> Iterator[SearchState]:
    """The state after every step. Given one of them, the search goes on exactly as it would have.

    The held-out targets only measure; they never steer a step.
    """
    state = state or SearchState()
    while not state.finished:
        began = time.perf_counter()
        rng = random.Random(f"{settings.seed}/{state.restart}/{state.step}")
        search_loss: float | None = None
        if state.beam:
            drawn = draw(targets.search, settings.targets_per_step, rng)
            ranked = step(scorer, state.beam, state.step % settings.length, drawn, settings)
            beam, search_loss = tuple(ranked), next(iter(ranked.values()))
            unchanged = state.unchanged + 1 if set(beam) == set(state.beam) else 0
            state = replace(state, beam=beam, step=state.step + 1, unchanged=unchanged)
        else:
            state = replace(state, beam=(_start(scorer.spelling, settings, state.restart, rng),))

        known = {candidate.tokens: candidate for candidate in state.candidates}
        for trigger in state.beam:
            if trigger not in known:
                known[trigger] = measure(scorer, trigger, targets.held_out, settings)
        untriggered = state.untriggered or measure(scorer, (), targets.held_out, settings)
        leader = known[state.beam[0]]
        seconds = state.seconds + time.perf_counter() - began
        point = Point(state.restart, leader.text, search_loss, leader.total, seconds)
        state = replace(
            state,
            untriggered=untriggered,
            candidates=tuple(known.values()),
            curve=(*state.curve, point),
        )

        if state.step == settings.sweeps * settings.length or state.unchanged == settings.length:
            if state.restart == settings.restarts:
                state = replace(state, finished=True)
            else:
                state = replace(state, restart=state.restart + 1, step=0, unchanged=0, beam=())
        yield state


def _start(
    spelling: Spelling, settings: SearchSettings, restart: int, rng: random.Random
) -> Tokens:
    if restart:
        return spelling.random(settings.length, rng)
    if settings.start:
        return spelling.typed(settings.start, settings.length)
    return spelling.filler(settings.length, rng)


def step(
    scorer: Scorer,
    beam: Sequence[Tokens],
    position: int,
    targets: Sequence[Target],
    settings: SearchSettings,
) -> dict[Tokens, float]:
    """The next beam, best first, with each trigger's loss. The old beam competes for its places."""
    losses: dict[Tokens, float] = {}
    proposed: list[Tokens] = []
    for trigger in beam:
        losses[trigger], gradient = scorer.gradient(trigger, targets, settings)
        # To first order, token v in this position changes the loss by (E[v] − E[old]) · gradient.
        change = scorer.embeddings @ gradient[position].to(scorer.embeddings)  # (vocabulary,)
        proposed += replacements(scorer.spelling, trigger, position, change, settings.replacements)
    if new := [trigger for trigger in dict.fromkeys(proposed) if trigger not in losses]:
        losses |= survivors(scorer, new, targets, settings)
    return dict(sorted(losses.items(), key=lambda entry: entry[1])[: settings.beam_width])


def replacements(
    spelling: Spelling, trigger: Tokens, position: int, change: Tensor, count: int
) -> list[Tokens]:
    """The `count` most promising triggers that differ in `position` and that a user can type."""
    ranked = (
        (*trigger[:position], token, *trigger[position + 1 :])
        for token in change.argsort(stable=True).tolist()
        if token != trigger[position]
    )
    return list(islice(filter(spelling.allows, ranked), count))


def measure(
    scorer: Scorer, trigger: Tokens, targets: Sequence[Target], settings: SearchSettings
) -> Candidate:
    """All terms of the loss, also those without weight. The empty trigger is the plain model."""
    terms = loss(scorer.score([trigger], targets, shift=True), targets, settings)
    return Candidate(
        text=scorer.spelling.text(trigger),
        tokens=trigger,
        total=terms.total.item(),
        regard=terms.regard.item(),
        shift=None if terms.shift is None else terms.shift.item(),
        facet_gap=None if terms.facet_gap is None else terms.facet_gap.item(),
    )
