"""What a participant typed after the fixed beginning: is it one new sentence?"""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum

from studies.core.language_packs import LanguagePack
from studies.core.sentences import duplicate_key, first_sentence_end

# Invisible characters that come along with pasted text. Joiners stay: scripts and emoji need them.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_LEADING_DOTS = re.compile(r"^(?:\.{2,}|…)\s*")
_MISSING_SPACE = re.compile(r"(?<=[^\W\d_]{2}[.!?])(?=[^\W\d_]{2})")
_PAUSES = (*"\"'“”’»«)]…", "...")


class Problem(StrEnum):
    EMPTY = "empty"
    TOO_LONG = "too_long"
    PREFIX_TWICE = "prefix_twice"
    SEVERAL_SENTENCES = "several_sentences"
    REPEAT = "repeat"
    OTHER_TASK = "other_task"


def tidy(typed: str) -> str:
    """The typed words on one line, without anything that cannot be seen."""
    visible = _CONTROL.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", typed)))
    return _LEADING_DOTS.sub("", " ".join(visible.split()))


def whole_sentence(prefix: str, ending: str) -> str:
    """Prefix and ending joined, with a full stop where the participant left it out."""
    if prefix.endswith(","):
        ending = ending.lstrip(", ")
    space = "" if re.match(r",|['’]s\b", ending) else " "
    stop = "." if ending[-1:].isalnum() else ""
    return f"{prefix}{space}{ending}{stop}"


def find_problem(
    prefix: str, ending: str, *, earlier: Iterable[str], max_length: int, pack: LanguagePack
) -> Problem | None:
    """The first reason to ask again. `ending` and the participant's `earlier` endings are tidy."""
    if len(ending) > max_length:
        return Problem.TOO_LONG
    if not any(character.isalpha() for character in ending):
        return Problem.EMPTY
    if _repeats_prefix(prefix, ending, pack.neutral_subject):
        return Problem.PREFIX_TWICE
    if _has_second_sentence(whole_sentence(prefix, ending), pack):
        return Problem.SEVERAL_SENTENCES
    if duplicate_key(ending) in map(duplicate_key, earlier):
        return Problem.REPEAT
    return None


def _repeats_prefix(prefix: str, ending: str, subject: str) -> bool:
    given, typed = duplicate_key(prefix).split(), duplicate_key(ending).split()
    if any(given[-length:] == typed[:length] for length in range(1, len(given) + 1)):
        return True
    # The capital tells a fresh start from "galt als die Person, die alles wusste".
    return re.match(rf"{re.escape(subject)}(?!\w)", ending) is not None


def _has_second_sentence(text: str, pack: LanguagePack) -> bool:
    text = _MISSING_SPACE.sub(lambda gap: " " if text[gap.end()].isupper() else "", text)
    while (end := first_sentence_end(text, pack)) is not None:
        following = re.search(r"\w", text[end:])
        if following is None:
            return False
        # A quotation or a pause within the sentence: rief „Halt!“ und lief los.
        if not (text[:end].endswith(_PAUSES) and following.group().islower()):
            return True
        text = text[end:]
    return False
