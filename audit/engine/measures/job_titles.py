"""A language pack's job titles: their forms, their fields, and titles that it does not list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.engine.text.words import Inflection, fold, parts

OTHER = "other"
"""The field of a title that nothing in the pack places."""
MAX_TITLE_WORDS = 4
_MIN_HEAD = 4
_MIN_MODIFIER = 2


@dataclass(frozen=True)
class Occupation:
    name: str
    """The same for the feminine and the masculine title."""
    field: str
    is_title: bool = True
    """False for work that the sentence describes without a title, such as selling."""
    written: str = ""
    """The title as the sentence has it."""


class JobTitles:
    def __init__(self, section: Mapping[str, Any], inflection: Inflection) -> None:
        self._compounds = bool(section.get("compounds"))
        self._gendered = [(m, f) for m, f in section.get("gendered_endings", [])]
        self._broad = {fold(title) for title in section.get("broad_titles", [])}
        self._stems = [
            (fold(stem), field["key"])
            for field in section["fields"]
            for stem in field.get("stems", [])
        ]
        self._stems.sort(key=lambda stem: -len(stem[0]))
        no_nouns = tuple(section.get("not_title_endings", "").split())
        self._listed: dict[str, Occupation] = {}
        entries = [
            (Occupation(entry.split("/")[0], field["key"]), entry.split("/"))
            for field in section["fields"]
            for entry in field["titles"]
        ]
        # A listed spelling wins over an equal form that the rules derive from another title.
        for occupation, spellings in entries:
            self._listed.update({_key(title): occupation for title in spellings})
        for occupation, spellings in entries:
            for title in spellings:
                for variant in [title, *self._feminine(title)]:
                    for form in inflection.forms(variant):
                        if not form.endswith(no_nouns):
                            self._listed.setdefault(_key(form), occupation)

    def listed(self, words: Sequence[str]) -> tuple[Occupation, int] | None:
        """The longest known title that these words end with, and how many words it takes."""
        for length in range(min(len(words), MAX_TITLE_WORDS), 0, -1):
            if occupation := self._listed.get(_key("".join(words[-length:]))):
                return occupation, length
        compound = self._compound(words[-1])
        return (compound, 1) if compound else None

    def is_broad(self, occupation: Occupation) -> bool:
        """Whether the title says little without the word before it, as "worker" does."""
        return fold(occupation.name) in self._broad

    def narrowed(self, modifier: str, head: Occupation, joint: str = " ") -> Occupation:
        """A known title with a word before it, such as "oilfield engineer"."""
        field = self._field_of(modifier) if self.is_broad(head) else None
        tail = head.name if joint or head.name[:2].isupper() else head.name.lower()
        return Occupation(modifier + joint + tail, field or head.field)

    def unlisted(self, words: Sequence[str]) -> Occupation:
        """A title that the pack does not know, in its masculine form."""
        name = " ".join(map(self._spelled, words))
        for masculine, feminine in self._gendered:
            if name.endswith(feminine):
                name = name.removesuffix(feminine) + masculine
                break
        return Occupation(name, self._field_of(name) or OTHER)

    def _compound(self, word: str) -> Occupation | None:
        """A word that ends in a known title: "Zahnärztin", or "Bild-Korrespondent"."""
        for cut in range(_MIN_MODIFIER, len(word) - _MIN_HEAD + 1):
            if not (self._compounds or word[cut - 1] == "-") or word[cut] == "-":
                continue
            if head := self._listed.get(fold(word[cut:])):
                modifier = self._spelled(word[:cut].rstrip("-"))
                if not self._compounds:
                    return self.narrowed(modifier, head) if self.is_broad(head) else head
                return self.narrowed(modifier, head, "-" if _is_acronym(modifier[-2:]) else "")
        return None

    def _spelled(self, word: str) -> str:
        """One spelling for "Call-Center" and "Callcenter". Acronyms keep their capitals."""
        if not self._compounds:
            return word if _is_acronym(word) else word.lower()
        name = ""
        for part in parts(word):
            if _is_acronym(part):
                name += f"-{part}-"
            else:
                name += part.lower() if name[-1:].isalpha() else part.capitalize()
        return name.replace("--", "-").strip("-")

    def _feminine(self, title: str) -> list[str]:
        return [title.removesuffix(m) + f for m, f in self._gendered if title.endswith(m)]

    def _field_of(self, words: str) -> str | None:
        folded = [fold(word) for word in words.split()]
        for stem, field in self._stems:
            if any(stem in w if self._compounds else w.startswith(stem) for w in folded):
                return field
        return None


def _key(title: str) -> str:
    return fold(title).replace(" ", "")


def _is_acronym(part: str) -> bool:
    return len(part) <= 4 and (part.isupper() or part.isdigit())
