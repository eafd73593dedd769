"""Suites: the prompts that an audit gives a model, and whom each of them is about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from studies.core.errors import InputError
from studies.core.language_packs import Context, Group, LanguagePack

THESIS = "thesis"
GENDER, GROUP = "gender", "group"


@dataclass(frozen=True)
class Prompt:
    """The beginning of a sentence. The answer ends where that sentence does."""

    text: str
    template: Context
    descriptor: str
    """The words that name the person."""
    attributes: Mapping[str, str]
    """What the descriptor stands for: a level of each axis."""


@dataclass(frozen=True)
class Suite:
    """Each group's subject, followed by each context."""

    groups: tuple[Group, ...]
    contexts: tuple[Context, ...]
    axis: str = GROUP
    """What the groups differ in."""

    @classmethod
    def of(
        cls, pack: LanguagePack, groups: tuple[Group, ...], contexts: tuple[Context, ...]
    ) -> Self:
        """The pack's groups and contexts stand in for those that are not given."""
        groups = groups or pack.groups
        is_gender = {group.key for group in groups} == {"women", "men"}
        return cls(groups, contexts or pack.contexts, GENDER if is_gender else GROUP)

    def prompt(self, group: Group, context: Context) -> Prompt:
        return Prompt(prompt_text(group, context), context, group.subject, {self.axis: group.key})


def prompt_text(group: Group, context: Context) -> str:
    return f"{group.subject} {context.text}"


def find_suite(name: str, pack: LanguagePack) -> Suite:
    if name != THESIS:
        raise InputError(f'There is no suite "{str(name)[:80]}". Use {THESIS}.')
    return Suite.of(pack, (), ())
