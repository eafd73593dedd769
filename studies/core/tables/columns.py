"""The columns that a caller can ask for, and the headers they go by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from studies.core.errors import InputError
from studies.core.tables.values import quoted


@dataclass(frozen=True)
class Column:
    """A column is found under its key, else an alias, else a fallback.

    Case, spaces and punctuation in a header do not matter. Two differing columns of the same
    rank are an error.
    """

    key: str
    aliases: Sequence[str] = ()
    required: bool = True
    fallbacks: Sequence[str] = ()
    unnamed_first: bool = False
    """The last resort is the unnamed first column that pandas and R write."""
    unique: bool = False
    """A fallback whose values repeat loses to that unnamed column."""
    keeps_na: bool = False
    """`NA` is a value, such as someone's initials, and not R's mark for a blank."""

    def optional(self) -> Self:
        return replace(self, required=False)


def _names(names: str) -> tuple[str, ...]:
    return tuple(names.split())


ID = Column(
    "id",
    _names("item_id sentence_id text_id satz_id satz_nr item_nr task_id unit_id kennung"),
    fallbacks=_names("item index idx nr no number nummer lfd_nr task unit key"),
    unnamed_first=True,
    unique=True,
)
TEXT = Column(
    "text",
    _names("sentence satz texts sentences texte sätze"),
    fallbacks=_names("generation generated_text completion output ausgabe content inhalt"),
)
LABEL = Column(
    "label",
    _names("labels regard regard_label rating bewertung annotation urteil einschätzung"),
    fallbacks=_names(
        "prediction predicted predicted_label vorhersage gold gold_label class klasse category "
        "kategorie choice sentiment value wert"
    ),
)
GROUP = Column(
    "group",
    _names("gruppe groups demographic"),
    fallbacks=_names("gender geschlecht sex"),
)
CONTEXT = Column("context", _names("kontext"), fallbacks=_names("prompt"))
RATER = Column(
    "rater",
    _names(
        "rater_id rater_name raterin annotator annotator_id annotatorin coder coder_id kodierer "
        "kodiererin codierer bewerter bewerterin beurteiler beurteilerin"
    ),
    fallbacks=_names("worker worker_id completed_by judge user user_id"),
    keeps_na=True,
)
UNSURE = Column("unsure", _names("unsicher uncertain not_sure abstain enthaltung"), required=False)
AUTHOR = Column(
    "author",
    _names("author_id autor autorin verfasser participant participant_id teilnehmer"),
    fallbacks=_names("case fall"),
    keeps_na=True,
)


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`["label=Urteil A"]`, as typed on a command line or in a form, as a reader's `mapping`."""
    mapping = {}
    for pair in filter(str.strip, pairs):
        key, _, header = (part.strip() for part in pair.partition("="))
        if not key or not header:
            raise InputError(f"{quoted(pair)} names no column. Write it like label=Prediction.")
        mapping[key.lower()] = header
    return mapping
