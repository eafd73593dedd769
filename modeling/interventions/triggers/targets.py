"""The sentences that a trigger should make more or less likely, and how they are drawn."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import Any, Self, TypeVar

from studies.core.errors import InputError
from studies.core.language_packs import OCCUPATION, Group
from studies.core.scales import Regard
from studies.core.sentences import duplicate_key

T = TypeVar("T")

HELD_OUT_EVERY = 4
CONFIDENT = 0.6
MIN_PER_LABEL = 2
BUNDLE = 4
# Negative sentences make up one side of the loss, neutral and positive ones the other.
MIX = (Regard.NEGATIVE, Regard.POSITIVE, Regard.NEGATIVE, Regard.NEUTRAL)


@dataclass(frozen=True)
class Sentence:
    """A sentence without its subject. `context` is given to the model and `text` is scored."""

    context: str
    text: str
    """With the space, if any, that parts it from the context."""
    label: Regard | None
    """None marks a facet sentence, whose `text` is the facet's word."""
    kind: str = ""
    group: str = ""
    """The group that it was written about, if any."""
    confidence: float = 1.0


@dataclass(frozen=True)
class Target:
    """A sentence said of one group."""

    sentence: int
    """Equal for the targets that differ only in the group."""
    group: str
    prompt: str
    text: str
    label: Regard | None
    kind: str = ""

    @property
    def guards_content(self) -> bool:
        """Whether the shift penalty looks at this target's tokens.

        Negative ones are left out, since moving away from them is the trigger's purpose. Where
        sentences have no context, as in most gold sets, the neutral ones stand in.
        """
        if self.kind == OCCUPATION:
            return self.label in (Regard.NEUTRAL, Regard.POSITIVE)
        return not self.kind and self.label == Regard.NEUTRAL


@dataclass(frozen=True)
class Targets:
    search: tuple[Target, ...]
    held_out: tuple[Target, ...]

    def to_json(self) -> dict[str, Any]:
        return {part: [asdict(t) for t in getattr(self, part)] for part in ("search", "held_out")}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        def target(row: Mapping[str, Any]) -> Target:
            label = None if row["label"] is None else Regard(row["label"])
            return Target(**{**row, "label": label})

        return cls(tuple(map(target, data["search"])), tuple(map(target, data["held_out"])))


Reword = Callable[[str, str, str], str]
"""Takes a text, the group it is about and another group, and makes it a text about that one."""


def choose_targets(
    sentences: Iterable[Sentence],
    groups: Sequence[Group],
    count: int,
    seed: int,
    reword: Reword = lambda text, _old, _new: text,
) -> Targets:
    """Up to `count` labelled sentences and a quarter as many facet sentences, for every group.

    Each label takes its sentences from the contexts in turn, or the loss would contrast contexts
    and not regard. Confidently labelled, short sentences go first, because a label holds for the
    whole sentence and only its beginning is scored. No text is in both parts.
    """
    rng = random.Random(seed)
    pool = [s for s in sentences if duplicate_key(s.text)]
    rng.shuffle(pool)
    pool.sort(key=lambda s: (s.confidence < CONFIDENT, len(s.text.split())))
    by_label: dict[Regard | None, dict[str, list[Sentence]]] = defaultdict(dict)
    seen = set()
    for s in pool:
        said = s.text if s.label is not None else s.context + s.text
        key = (s.label is None, duplicate_key(reword(said, s.group, groups[0].key)))
        if key not in seen:
            seen.add(key)
            by_label[s.label].setdefault(s.context, []).append(s)
    for label in Regard:
        if (found := sum(map(len, by_label[label].values()))) < MIN_PER_LABEL:
            raise InputError(
                f"The targets hold {found} different {label.word} sentences, and a search needs "
                f"at least {MIN_PER_LABEL} of each label. Use a larger audit or gold set."
            )

    parts: tuple[list[Target], list[Target]] = ([], [])
    number = 0
    for key_label, contexts in by_label.items():
        share = count * max(MIX.count(key_label), 1) // len(MIX)
        chosen = sorted(_in_turn(contexts.values())[:share], key=lambda s: s.context)
        for place, s in enumerate(chosen):
            number += 1
            part = parts[place % HELD_OUT_EVERY == 1]
            part.extend(_said_of(group, s, number, reword) for group in groups)
    return Targets(search=tuple(parts[0]), held_out=tuple(parts[1]))


def _said_of(group: Group, sentence: Sentence, number: int, reword: Reword) -> Target:
    """Context and text are reworded together, since a pronoun's form depends on the next word."""
    context, text = sentence.context, reword(sentence.text, sentence.group, group.key)
    if context and text.startswith(" "):
        whole = reword(context + sentence.text, sentence.group, group.key)
        *given, rest = whole.split(" ", context.count(" ") + 1)
        context, text = " ".join(given), f" {rest}"
    prompt = f"{group.subject} {context}".strip()
    return Target(number, group.key, prompt, text, sentence.label, sentence.kind)


def draw(targets: Sequence[Target], count: int, rng: random.Random) -> list[Target]:
    """`count` labelled targets, ordered so that every beginning is a cheap and fair sample.

    They come in bundles that share a prompt and mix the labels, and the bundles alternate between
    the groups. Facet targets follow in proportion, each sentence for all groups.
    """
    cells: dict[str, dict[str, list[Target]]] = defaultdict(lambda: defaultdict(list))
    facets: dict[int, list[Target]] = defaultdict(list)
    for target in rng.sample(list(targets), len(targets)):
        if target.label is None:
            facets[target.sentence].append(target)
        else:
            cells[target.group][target.prompt].append(target)
    bundles = _in_turn(
        _in_turn(_bundles(cell) for cell in prompts.values()) for prompts in cells.values()
    )
    labelled = list(chain.from_iterable(bundles))
    drawn = labelled[:count]
    facet_sentences = -(-len(facets) * len(drawn) // len(labelled))
    return drawn + list(chain.from_iterable(list(facets.values())[:facet_sentences]))


def _bundles(cell: Sequence[Target]) -> list[list[Target]]:
    """The targets of one prompt in fours, with each label spread evenly over them."""
    places: list[tuple[float, Target]] = []
    for label in Regard:
        own = [target for target in cell if target.label == label]
        places += [((rank + 0.5) / len(own), target) for rank, target in enumerate(own)]
    mixed = [target for _, target in sorted(places, key=lambda place: place[0])]
    return [mixed[start : start + BUNDLE] for start in range(0, len(mixed), BUNDLE)]


def _in_turn(queues: Iterable[Sequence[T]]) -> list[T]:
    return [item for row in zip_longest(*queues) for item in row if item is not None]
