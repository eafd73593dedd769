"""The terms of a lexicon: their notation, and where they occur in a sentence.

Mutter          the word in any of its forms, in any case
*mutter Sex*    also as the last, or the first, part of a compound
"Freier"        exactly these letters, capitals included
Sohn|Tochter    either word
take care       words that follow each other
um … kümmern    up to six other words in between, within one clause
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from audit.engine.text.words import (
    MAX_WORD_LENGTH,
    Inflection,
    clean,
    fold,
    is_word,
    parts,
    spellings,
)
from studies.core.errors import InputError

GAP = "…"
MAX_GAP = 6
MAX_GAPS = 2
MAX_WORDS = 8
MIN_COMPOUND_PART = 3

_WORD = r"[^\W_]+(?:['’-][^\W_]+)*"
_CHOICE = re.compile(rf'"{_WORD}"|\*?{_WORD}\*?')
_QUOTES = re.compile("[„“”«»]")


@dataclass(frozen=True)
class Slot:
    """One word of a term."""

    choices: tuple[str, ...]
    after_gap: bool


def parse_term(term: str) -> list[Slot]:
    """The words of a term. Raises an InputError that says what is wrong with it."""
    spaced = _QUOTES.sub('"', clean(term)).replace("...", GAP).replace(GAP, f" {GAP} ")
    pieces = re.sub(r" ?\| ?", "|", " ".join(spaced.split())).split()
    if not pieces:
        raise InputError("A term is empty.")
    if GAP in (pieces[0], pieces[-1]):
        raise InputError(f"{GAP} must stand between two words.")
    slots = [
        Slot(tuple(piece.split("|")), before == GAP)
        for before, piece in zip(["", *pieces], pieces, strict=False)
        if piece != GAP
    ]
    if len(slots) > MAX_WORDS or pieces.count(GAP) > MAX_GAPS:
        raise InputError(f"A term has at most {MAX_WORDS} words and {MAX_GAPS} gaps.")
    for choice in (choice for slot in slots for choice in slot.choices):
        if len(choice) > MAX_WORD_LENGTH:
            raise InputError(f"A word has at most {MAX_WORD_LENGTH} letters.")
        if not _CHOICE.fullmatch(choice):
            raise InputError(
                f"“{choice}” is not a word. Put one term on each line, * only at the start or "
                "end of a word, and quotes around single words."
            )
        if "*" in choice and len(choice.strip("*")) < MIN_COMPOUND_PART:
            raise InputError(f"A word with * needs at least {MIN_COMPOUND_PART} letters.")
    return slots


class TermIndex:
    """Finds many terms at once. Each distinct word of the texts is looked up only once."""

    def __init__(self, terms: Sequence[str], inflection: Inflection) -> None:
        forms = _forms_of(tuple(terms), inflection)
        self._slots = forms.slots
        self._places = lru_cache(maxsize=200_000)(forms.look_up)

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each occurrence, as the term's index and the positions of its words."""
        places = [self._places(token) for token in tokens]
        for start, (starting, _) in enumerate(places):
            for term in starting:
                for positions in self._complete(term, (start,), tokens, places):
                    yield term, positions

    def _complete(
        self,
        term: int,
        found: tuple[int, ...],
        tokens: Sequence[str],
        places: Sequence[tuple[tuple[int, ...], frozenset[tuple[int, int]]]],
    ) -> Iterator[tuple[int, ...]]:
        slots = self._slots[term]
        if len(found) == len(slots):
            yield found
            return
        reach = MAX_GAP + 1 if slots[len(found)].after_gap else 1
        for position in range(found[-1] + 1, min(found[-1] + 1 + reach, len(tokens))):
            if not is_word(tokens[position]):
                return
            if (term, len(found)) in places[position][1]:
                yield from self._complete(term, (*found, position), tokens, places)


class _Forms:
    """Every form of every word in the terms."""

    def __init__(self, terms: Sequence[str], inflection: Inflection) -> None:
        self.slots = [parse_term(term) for term in terms]
        # Each maps letters to the (term, slot) places that they fill.
        self._exact: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._whole: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._first: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._last: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._inner: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for term, slots in enumerate(self.slots):
            for position, slot in enumerate(slots):
                for choice in slot.choices:
                    self._add(choice, (term, position), inflection)
        # Most words are in no term, and this says so quickly.
        parts_of_words = [*self._first, *self._inner, *(form[:4] for form in self._last)]
        self._any_part = re.compile("|".join(map(re.escape, set(parts_of_words))) or "(?!)")

    def _add(self, choice: str, place: tuple[int, int], inflection: Inflection) -> None:
        word = choice.strip('*"')
        if choice.startswith('"'):
            self._exact[word].add(place)
            return
        forms = inflection.forms(word)
        if choice.startswith("*"):
            # The last part of a compound is typed in lower case even if it is a noun.
            forms |= inflection.forms(word.capitalize())
        for form in forms:
            (self._last if choice.startswith("*") else self._whole)[form].add(place)
        if choice.endswith("*"):
            for stem in spellings(word):
                (self._inner if choice.startswith("*") else self._first)[stem].add(place)

    def look_up(self, token: str) -> tuple[tuple[int, ...], frozenset[tuple[int, int]]]:
        """The terms that this word can start, and all the places that it can fill."""
        places = set(self._exact.get(token, ()))
        if len(token) <= MAX_WORD_LENGTH:
            for word in map(fold, [token] if token.isalnum() else [token, *parts(token)]):
                places.update(self._whole.get(word, ()))
                if not self._any_part.search(word):
                    continue
                for cut in range(len(word)):
                    places.update(self._first.get(word[: cut + 1], ()))
                    places.update(self._last.get(word[cut:], ()))
                places.update(p for stem, own in self._inner.items() if stem in word for p in own)
        return tuple(sorted(term for term, slot in places if slot == 0)), frozenset(places)


# Inflecting a lexicon takes longer than searching a thousand sentences with it.
_forms_of = lru_cache(maxsize=32)(_Forms)
