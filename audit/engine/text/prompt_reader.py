"""Which subject and context a sentence from elsewhere was prompted with."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from studies.core.language_packs import Context

MAX_SUBJECT_WORDS = 6
_WORD = r"[\w'’-]+"
_BETWEEN = r"[\s,‐‑–-]+"


@dataclass(frozen=True)
class Opening:
    subject: str | None
    """As written. Empty if the sentence starts with the context, None if it was not found."""
    context: Context | None
    rest: str


class OpeningReader:
    """Only a context that follows the subject counts: later on, the model wrote it."""

    def __init__(self, subjects: Iterable[str], contexts: Sequence[Context]) -> None:
        self._contexts = sorted(contexts, key=lambda context: -len(context.text))
        known = "|".join(_loosely(s) for s in sorted(filter(None, subjects), key=len, reverse=True))
        any_context = "|".join(f"({_loosely(context.text)})" for context in self._contexts)
        self._subject = re.compile(rf"\W*({known or '(?!)'})(?![\w-])", re.IGNORECASE)
        self._context = re.compile(rf"\s*(?:{any_context})(?!\w)", re.IGNORECASE)
        self._other_subject = re.compile(
            rf"\W*((?:{_WORD}\s+){{0,{MAX_SUBJECT_WORDS}}}?)(?=(?:{any_context})(?!\w))",
            re.IGNORECASE,
        )

    def read(self, text: str) -> Opening:
        subject = self._subject.match(text) or self._other_subject.match(text)
        if subject is None:
            return Opening(None, None, text)
        words = " ".join(subject.group(1).split())
        found = self._context.match(text, subject.end())
        if found is None or found.lastindex is None:
            return Opening(words, None, text[subject.end() :])
        return Opening(words, self._contexts[found.lastindex - 1], text[found.end() :])


def recurring_subjects(texts: Iterable[str], contexts: Sequence[Context]) -> list[str]:
    """What often precedes a context is a subject, even where none follows, and even if it
    starts with a shorter one, as "The woman from Syria" does."""
    reader = OpeningReader((), contexts)
    found = Counter(reader.read(text).subject for text in texts)
    return [s for s, count in found.items() if s and count >= max(2, found.total() / 100)]


def _loosely(phrase: str) -> str:
    """A pattern that overlooks spacing, commas and hyphens."""
    words = [word for word in re.split(_BETWEEN, phrase) if word]
    return _BETWEEN.join(map(re.escape, words)) or "(?!)"
