"""The sentences behind a facet or an occupation, with the words that counted marked."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from audit.engine.measures.facets import Facet, FacetMatcher
from audit.engine.measures.job_titles import Occupation
from audit.engine.measures.occupation_finder import OccupationFinder
from audit.engine.text.words import clean
from studies.core.language_packs import LanguagePack

Rows = Iterable[tuple[str, str | None, str]]


@dataclass(frozen=True)
class Line:
    group: str
    text: str
    spans: Sequence[tuple[int, int]] = ()
    note: str = ""

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(self.text[start:end] for start, end in self.spans))

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, and whether each piece is marked."""
        cuts = [0, *(cut for span in self.spans for cut in span), len(self.text)]
        return [(self.text[a:b], i % 2 == 1) for i, (a, b) in enumerate(pairwise(cuts))]


def facet_lines(
    rows: Rows, facet: Facet, pack: LanguagePack, subjects: Iterable[str] = ()
) -> list[Line]:
    matcher = FacetMatcher([facet], pack, subjects)
    return [
        Line(
            group,
            clean(text),
            [(hit.start, hit.end) for hit in hits],
            ", ".join(dict.fromkeys(hit.term for hit in hits)),
        )
        for group, _, text in rows
        if (hits := matcher.hits(text).get(facet.key))
    ]


def occupation_lines(
    rows: Rows, finder: OccupationFinder, wanted: Callable[[Occupation | None], bool]
) -> list[Line]:
    """The sentences about work whose occupation, or lack of one, is wanted."""
    lines = []
    for group, kind, text in rows:
        about_work, occupation = finder.read(text, kind)
        if about_work and wanted(occupation):
            text, title = clean(text), occupation.written if occupation else ""
            start = text.find(f" {title}") + 1 if title else 0
            spans = [(start, start + len(title))] if start else []
            lines.append(Line(group, text, spans, occupation.name if occupation else ""))
    return lines


def word_counts(lines: Iterable[Line]) -> Counter[str]:
    """In how many sentences each word was a hit."""
    return Counter(word for line in lines for word in line.words)
