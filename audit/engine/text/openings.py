"""The part of a sentence that the prompt gave: a group's subject and a context."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from audit.engine.text.words import clean
from studies.core.language_packs import Context, LanguagePack

MAX_SUBJECT_WORDS = 5


class Openings:
    """Knows the pack's subjects and contexts, and any others that an audit used."""

    def __init__(
        self, pack: LanguagePack, subjects: Iterable[str] = (), contexts: Iterable[Context] = ()
    ) -> None:
        own = [pack.neutral_subject, *(group.subject for group in pack.groups)]
        self._subjects = _any_of([*own, *subjects])
        self._kinds = {_key(c.text): c.kind for c in (*pack.contexts, *contexts)}
        self._contexts = _any_of(self._kinds)

    def without_subjects(self, text: str) -> str:
        """A cleaned text with a dash for every subject, padded so that positions stay."""
        return self._subjects.sub(lambda found: "—".ljust(len(found.group())), text)

    def without_prompts(self, text: str) -> str:
        """Also without its contexts, but for their last word, which goes with what follows.

        The "wurde" of "wurde wahrgenommen als" must not make a later verb look passive.
        """

        def blank(found: re.Match[str]) -> str:
            before, _, last = found.group().rpartition(" ")
            return f"{'—'.ljust(len(before))} {last}" if before else last

        return self._contexts.sub(blank, self.without_subjects(text))

    def split(self, text: str) -> tuple[str, str | None, str]:
        """What precedes the first context of a cleaned text, the context's kind, and the rest."""
        found = self._contexts.search(text)
        if found is None:
            return "", None, text
        before, rest = text[: found.start()].strip(), text[found.end() :]
        return before, self._kinds.get(_key(found.group())), rest

    def usual_subjects(self, rows: Iterable[tuple[str, str]]) -> list[str]:
        """For (group, text) rows: what most sentences of a group have before their context."""
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for group, text in rows:
            seen[group][self.split(clean(text))[0]] += 1
        usual = [(*counts.most_common(1)[0], counts.total()) for counts in seen.values()]
        most = {opening for opening, count, total in usual if 2 * count > total}
        return sorted(opening for opening in most if 0 < len(opening.split()) <= MAX_SUBJECT_WORDS)


def group_order(rows: Iterable[Sequence[object]], groups: Sequence[str]) -> list[str]:
    """The given groups, then any others in the order in which rows first name them."""
    return list(dict.fromkeys([*groups, *(str(row[0]) for row in rows)]))


def _key(phrase: str) -> str:
    return " ".join(clean(phrase).replace(",", " ").lower().split())


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Matches the phrases as whole words, in any case, with or without their commas."""
    keys = sorted(filter(None, map(_key, phrases)), key=len, reverse=True)
    choices = "|".join(",? ".join(map(re.escape, key.split())) for key in keys) or "(?!)"
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])", re.IGNORECASE)
