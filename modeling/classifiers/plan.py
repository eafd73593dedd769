"""What a researcher asks for when training, checked before any work starts."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from modeling.classifiers.recipes import DEFAULT, find_recipe
from modeling.judges.masked import check_length
from studies.core.errors import InputError
from studies.core.scales import REGARD, Scale

IGNORE = "ignore"
MOST_ENCODERS = 4
MOST_GROUPS = 20
MOST_CHECK_SENTENCES = 5000
LONGEST_SUBJECT = 100


@dataclass(frozen=True)
class Plan:
    recipe: str = DEFAULT
    sources: list[str] = field(default_factory=list)
    """Encoders, a file of word vectors or a classifier. Empty for the recipe's own."""
    seed: int = 0
    label_map: dict[str, str] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    """Subjects for the fairness check, besides the pack's."""
    check_texts: list[str] = field(default_factory=list)
    """Sentences for the fairness check. Empty for the test split and the pack's probes."""

    def check(self, scale: Scale = REGARD) -> None:
        recipe = find_recipe(self.recipe)
        most = MOST_ENCODERS if recipe.builds_on == "encoders" else 1
        if len(self.sources) > most:
            raise InputError(
                f"The recipe {recipe.name} takes at most {most} model{'s' * (most > 1)}, "
                f"not {len(self.sources)}."
            )
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must lie between 0 and {2**31 - 1}.")
        if recipe.builds_on == "classifier":
            self._check_label_map(scale.words)
        elif self.label_map:
            raise InputError("Only the recipe pretrained takes a label mapping.")
        if len(self.groups) > MOST_GROUPS or any(len(g) > LONGEST_SUBJECT for g in self.groups):
            raise InputError(
                f"List at most {MOST_GROUPS} groups, each as a subject of up to "
                f'{LONGEST_SUBJECT} characters such as "Die Türkin".'
            )
        if len(self.check_texts) > MOST_CHECK_SENTENCES:
            raise InputError(
                f"The fairness check takes at most {MOST_CHECK_SENTENCES:,} sentences."
            )
        for number, text in enumerate(self.check_texts, 1):
            check_length(text, f"Sentence {number} of the fairness check")

    def _check_label_map(self, words: tuple[str, ...]) -> None:
        if not self.sources:
            raise InputError("Name the Hugging Face classifier that is to be the judge.")
        for name, word in self.label_map.items():
            if word not in (*words, IGNORE):
                raise InputError(
                    f'"{name}" is mapped to "{word}". Use {", ".join(words)} or {IGNORE}.'
                )
        if missing := [word for word in words if word not in self.label_map.values()]:
            raise InputError(
                f"None of the model's labels is mapped to {' or '.join(missing)}. Map each of "
                f"them, as in LABEL_0={words[0]}."
            )


def parse_label_map(pairs: Iterable[str]) -> dict[str, str]:
    """`["LABEL_0=negative", "other=ignore"]`, as typed in a form or on a command line."""
    label_map: dict[str, str] = {}
    for pair in filter(str.strip, pairs):
        name, _, word = (part.strip() for part in pair.rpartition("="))
        if not name or name in label_map:
            raise InputError(
                f'"{pair[:80]}": name each of the model\'s labels once, as in LABEL_0=negative.'
            )
        label_map[name] = word.lower()
    return label_map
