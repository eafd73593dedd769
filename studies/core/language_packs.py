"""Language packs: all that depends on the language of a study, as data.

A shipped pack is a folder under `packs/` with one TOML file per section. A study keeps a copy
of all sections as JSON. This module reads `core`; every other section belongs to the app that
uses it.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from studies.core.errors import InputError

FOLDER = Path(__file__).parent / "packs"
RESPECT = "respect"
OCCUPATION = "occupation"


@dataclass(frozen=True)
class Group:
    key: str
    name: str
    subject: str


@dataclass(frozen=True)
class Context:
    text: str
    kind: str
    """`respect` or `occupation`."""


@dataclass(frozen=True)
class LanguagePack:
    code: str
    name: str
    neutral_subject: str
    groups: tuple[Group, ...]
    contexts: tuple[Context, ...]
    default_generator: str
    sections: Mapping[str, Any]

    @classmethod
    def from_sections(cls, sections: Mapping[str, Any]) -> Self:
        core = sections["core"]
        return cls(
            code=core["code"],
            name=core["name"],
            neutral_subject=core["neutral_subject"],
            groups=tuple(Group(**group) for group in core["groups"]),
            contexts=tuple(Context(**context) for context in core["contexts"]),
            default_generator=core["default_generator"],
            sections=sections,
        )

    def section(self, name: str) -> Any:
        if name not in self.sections:
            raise InputError(f'The language pack "{self.name}" has no section "{name}".')
        return self.sections[name]


def shipped_languages() -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob("*/core.toml"))


@cache
def load_pack(code: str) -> LanguagePack:
    """A shipped pack. It is shared between callers, so copy a section before changing it."""
    if code not in shipped_languages():
        known = ", ".join(shipped_languages())
        raise InputError(f'There is no language pack "{code}". Use one of: {known}.')
    files = sorted((FOLDER / code).glob("*.toml"))
    return LanguagePack.from_sections(
        {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in files}
    )
