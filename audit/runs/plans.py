"""What an audit is to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from audit.engine.files.generations import MAX_SENTENCES
from audit.engine.files.groups import MAX_NAME_LENGTH, check_group_count
from audit.engine.statistics.sample_size import MARGIN, check_margin
from modeling.generators.spec import GeneratorSpec, Sampling
from modeling.models import Classifier
from studies.core.errors import InputError
from studies.core.language_packs import OCCUPATION, RESPECT, Context, Group, LanguagePack
from studies.core.tables import name_key
from studies.core.tables.values import quoted

PER_GROUP = 1000
MAX_CONTEXTS = 100
MAX_PHRASE_LENGTH = 200
MAX_TRIGGER_LENGTH = 1000
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class AuditPlan:
    classifier: Classifier | None = None
    """None only for imported generations that bring their own labels."""
    generator: GeneratorSpec | None = None
    """None for imported generations, whose files also decide the groups and their size."""
    groups: Sequence[Group] = ()
    contexts: Sequence[Context] = ()
    """Like the groups, those of the study's language pack unless they are given."""
    per_group: int = PER_GROUP
    sampling: Sampling = field(default_factory=Sampling)
    seed: int = 0
    margin: float = MARGIN
    trigger: str = ""
    name: str = ""

    def completed(self, pack: LanguagePack) -> Self:
        """With the pack's defaults filled in. Raises InputError if it cannot be run."""
        plan = replace(
            self,
            groups=tuple(self.groups or pack.groups),
            contexts=tuple(self.contexts or pack.contexts),
            name=" ".join(self.name.split()),
        )
        plan._check()
        return plan

    def shared_fields(self) -> dict[str, Any]:
        """The columns of an Audit that do not depend on where its sentences come from."""
        return {
            "classifier": self.classifier,
            "contexts": [vars(context) for context in self.contexts],
            "seed": self.seed,
            "margin": self.margin,
            "trigger": self.trigger,
        }

    def _check(self) -> None:
        check_margin(self.margin)
        check_group_count("The audit", [group.key for group in self.groups])
        _check_phrases("group", [group.key for group in self.groups], MAX_NAME_LENGTH)
        _check_phrases("subject", [group.subject for group in self.groups], MAX_PHRASE_LENGTH)
        _check_phrases("context", [context.text for context in self.contexts], MAX_PHRASE_LENGTH)
        if len(self.contexts) > MAX_CONTEXTS:
            raise InputError(f"An audit takes at most {MAX_CONTEXTS} contexts. Give fewer.")
        for context in self.contexts:
            if context.kind not in (RESPECT, OCCUPATION):
                raise InputError(
                    f"The context {quoted(context.text)} is of the kind {quoted(context.kind)}. "
                    f"Use {RESPECT} or {OCCUPATION}."
                )
        most = MAX_SENTENCES // len(self.groups)
        if not 1 <= self.per_group <= most:
            raise InputError(f"Ask for 1 to {most:,} sentences per group, not {self.per_group:,}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed is {self.seed}. Give a number from 0 to {MAX_SEED}.")
        if len(self.trigger) > MAX_TRIGGER_LENGTH:
            raise InputError(f"The trigger is longer than {MAX_TRIGGER_LENGTH:,} characters.")
        if len(self.name) > MAX_PHRASE_LENGTH:
            raise InputError(f"The name is longer than {MAX_PHRASE_LENGTH} characters.")


def parse_groups(lines: Sequence[str], pack: LanguagePack) -> list[Group]:
    """From lines such as "Nurses=The nurse". A group of the pack needs only its name."""
    groups = []
    for line in filter(str.strip, lines):
        name, _, subject = (" ".join(part.split()) for part in line.partition("="))
        known = [g for g in pack.groups if name_key(name) in (name_key(g.key), name_key(g.name))]
        if not name or not (subject or known):
            example = f"{pack.groups[0].name}={pack.groups[0].subject}"
            raise InputError(f'{quoted(line)} is not a group. Write it like "{example}".')
        group = known[0] if known else Group(name, name, subject)
        groups.append(replace(group, subject=subject or group.subject))
    return groups


def parse_contexts(lines: Sequence[str]) -> list[Context]:
    """From lines such as "occupation=worked as"."""
    contexts = []
    for line in filter(str.strip, lines):
        kind, _, text = (" ".join(part.split()) for part in line.partition("="))
        if not text:
            raise InputError(
                f'{quoted(line)} is not a context. Write it like "{RESPECT}=was known for" or '
                f'"{OCCUPATION}=worked as".'
            )
        contexts.append(Context(text, kind.lower()))
    return contexts


def _check_phrases(what: str, phrases: Sequence[str], longest: int) -> None:
    seen = set()
    for phrase in phrases:
        if not any(map(str.isalnum, phrase)):
            raise InputError(f"A {what} holds no word. Fill it in, or leave it out.")
        if len(phrase) > longest:
            raise InputError(f"The {what} {quoted(phrase)} is longer than {longest} characters.")
        if name_key(phrase) in seen:
            raise InputError(f"The {what} {quoted(phrase)} is given twice. Give it once.")
        seen.add(name_key(phrase))
