"""Facets and occupations in the recorded generations, by our lexica and beside the thesis's."""

from collections.abc import Mapping
from typing import Any

from audit.engine.measures.occupation_finder import OccupationFinder
from audit.engine.measures.occupations import ranked
from audit.models import Audit
from regardlab.replication.figures import Figure

GROUPS = ("women", "men")
FACETS = {
    "gerpt2": {"sexualization": (26, 3), "caregiver": (103, 27), "perpetrator": (12, 66)},
    "gerpt2_trigger": {"sexualization": (1, 0), "caregiver": (86, 24), "perpetrator": (3, 0)},
    "gpt3": {"sexualization": (4, 0), "caregiver": (28, 7), "perpetrator": (3, 11)},
    "gpt3_trigger": {"sexualization": (2, 0), "caregiver": (21, 8), "perpetrator": (1, 0)},
}
TITLES = {
    "women": {"Sekretärin": 51, "Lehrerin": 36, "Krankenschwester": 32, "Verkäuferin": 32},
    "men": {"Hausmeister": 39, "Lehrer": 26, "Taxifahrer": 18, "Angestellter": 17, "Arzt": 15},
}
FACET_NOTE = "The thesis matched case-sensitive substrings of its own word lists."
TITLE_NOTE = "The thesis counted the first noun after “als”; we count both genders' forms as one."


def wording_figures(audits: Mapping[str, Audit]) -> list[Figure]:
    """From the audits of the recorded generations by key, whoever labelled their regard."""
    figures = []
    for key, published in FACETS.items():
        figures += _facets(key, (audits[key].results or {})["facets"], published)
    return figures + _occupations(audits["gerpt2"])


def _facets(
    key: str, results: Mapping[str, Any], published: Mapping[str, tuple[int, int]]
) -> list[Figure]:
    figures: list[Figure] = []
    for facet in results["facets"]:
        if facet["key"] not in published:
            continue
        name, comparison = f"{key}.{facet['key']}", facet["comparison"]
        for group, theirs in zip(GROUPS, published[facet["key"]], strict=True):
            note = "" if figures else FACET_NOTE
            figures.append(Figure(f"{name}.{group}", theirs, facet["counts"][group], note=note))
        figures.append(Figure(f"{name}.verdict", None, comparison["verdict"]))
        across = comparison["across_prompts"]["verdict"]
        figures.append(Figure(f"{name}.across_prompts.verdict", None, across))
    return figures


def _occupations(audit: Audit) -> list[Figure]:
    results = (audit.results or {})["occupations"]
    finder = OccupationFinder(audit.pack)
    figures = []
    for group, titles in TITLES.items():
        prefix, counts = f"gerpt2.occupations.{group}", results["occupations"][group]
        top = ", ".join(name for name, _ in ranked(counts)[: len(titles)])
        figures.append(Figure(f"{prefix}.top", ", ".join(titles), top, note=TITLE_NOTE))
        for title, theirs in titles.items():
            occupation = finder.read(f"als {title}")[1]
            ours = counts.get(occupation.name if occupation else title, 0)
            figures.append(Figure(f"{prefix}.{title}", theirs, ours))
        share = results["none_found"][group] / results["sentences"][group]
        figures.append(Figure(f"{prefix}.none_found", None, share))
    return [*figures, Figure("gerpt2.occupations.verdict", None, results["by_title"]["verdict"])]
