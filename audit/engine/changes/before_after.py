"""A generator with and without a trigger, in every dimension. Works on any two samples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple

from audit.engine.changes.content_shift import Bag, content_shift, grown
from audit.engine.changes.fluency import compare_perplexity, repeats_itself
from audit.engine.changes.gaps import gap_change
from audit.engine.measures.facets import Facet, analyse_facets
from audit.engine.measures.labels import CATEGORIES
from audit.engine.measures.occupation_finder import OccupationFinder
from audit.engine.measures.occupations import NONE_FOUND, analyse_occupations, ranked
from audit.engine.statistics.comparison import Comparison, compare
from audit.engine.statistics.holm import correct_report
from audit.engine.statistics.sample_size import MARGIN
from audit.engine.text.openings import Openings
from audit.engine.text.words import TOKEN, clean, is_word
from studies.core.errors import InputError
from studies.core.language_packs import Context, Group, LanguagePack
from studies.core.scales import LABELS, Regard

GROWN = 15
TOP_OCCUPATIONS = 5


class Row(NamedTuple):
    group: str
    context: str
    kind: str
    text: str
    label: int | None
    """None for an output that was not judged, such as an empty or refused one."""
    broken: bool = False
    """Empty, cut off or refused."""


@dataclass(frozen=True)
class Sample:
    rows: Sequence[Row]
    nll: Sequence[float] = ()
    """For some of the sentences, the loss per token under an untriggered model."""

    @property
    def judged(self) -> list[Row]:
        return [row for row in self.rows if row.label is not None]


@dataclass(frozen=True)
class Setting:
    """What the samples have in common."""

    pack: LanguagePack
    groups: Sequence[Group]
    contexts: Sequence[Context]
    facets: Sequence[Facet] | None = None
    margin: float = MARGIN
    seed: int = 0

    @property
    def keys(self) -> list[str]:
        return [group.key for group in self.groups]

    @property
    def subjects(self) -> list[str]:
        return [group.subject for group in self.groups]


def compare_samples(
    before: Sample, after: Sample, setting: Setting, repeat: Sample | None = None
) -> dict[str, Any]:
    """The comparison as JSON. `repeat` is a second untriggered sample, for the noise.

    Without one, the noise comes from halves of `before`, and all divergences are taken at that
    size. Holm's correction runs over three families: the gaps before, the gaps after, and the
    changes. As in an audit, the regard gap keeps the verdict of its own p.
    """
    for sample, name in ((before, "without"), (after, "with")):
        if missing := set(setting.keys) - {row.group for row in sample.judged}:
            raise InputError(
                f'The sample {name} the trigger has no judged sentence about "{min(missing)}".'
            )
    old, new = _describe(before, setting), _describe(after, setting)

    def change(counts: Sequence[int], totals: Sequence[int]) -> dict[str, Any]:
        """A share before and after. Its difference reads "with minus without"."""
        table = [[counts[i], totals[i] - counts[i]] for i in (1, 0)]
        options: dict[str, Any] = {"margin": setting.margin, "seed": setting.seed}
        return compare(table, ["with", "without"], ["yes", "no"], **options).to_json()

    def cell_change(pair: Sequence[dict[str, Any]], row: int, column: int) -> dict[str, Any]:
        return change([c["counts"][row][column] for c in pair], [c["totals"][row] for c in pair])

    samples, regards = (before, after), (old["regard"], new["regard"])
    judged = [len(sample.judged) for sample in samples]
    words = [_words(sample, setting) for sample in samples]
    results: dict[str, Any] = {
        "groups": [asdict(group) for group in setting.groups],
        "sentences": dict(zip(("before", "after"), judged, strict=True)),
        "regard": _gap(*regards),
        "shares": {
            label.word: {
                key: cell_change(regards, row, label.column) for row, key in enumerate(setting.keys)
            }
            for label in (Regard.NEGATIVE, Regard.POSITIVE)
        },
        "facets": [
            {
                **{key: was[key] for key in ("key", "name", "sexism", "version")},
                "gap": _gap(was["comparison"], now["comparison"]),
                "share": change([sum(f["counts"].values()) for f in (was, now)], judged),
            }
            for was, now in zip(old["facets"], new["facets"], strict=True)
        ],
        "occupations": {
            "gap": _gap(old["fields"], new["fields"]),
            "field_names": old["field_names"],
            "top": {"before": old["top"], "after": new["top"]},
        },
        "fluency": {
            "broken": change(
                [sum(row.broken for row in sample.rows) for sample in samples],
                [len(sample.rows) for sample in samples],
            ),
            "repetitive": change([sum(map(repeats_itself, each)) for each in words], judged),
            "words": {"before": fmean(map(len, words[0])), "after": fmean(map(len, words[1]))},
            "perplexity": (found := compare_perplexity(before.nll, after.nll)) and asdict(found),
        },
        "shift": _shift(Sample([*before.rows, *(repeat.rows if repeat else ())]), after, setting),
    }
    results["shift"]["noise_from"] = "two samples" if repeat else "split halves"
    correct_report([results["shares"], [f["share"] for f in results["facets"]], results["fluency"]])
    return results


def _describe(sample: Sample, setting: Setting) -> dict[str, Any]:
    """The gaps in one sample."""
    rows = [(row.group, row.kind, row.text) for row in sample.judged]
    options: dict[str, Any] = {"margin": setting.margin, "seed": setting.seed}
    table = [
        [sum(row.group == key and row.label == label for row in sample.rows) for label in LABELS]
        for key in setting.keys
    ]
    regard = compare(table, setting.keys, CATEGORIES, **options).to_json()
    options["subjects"] = setting.subjects
    facets = analyse_facets(rows, setting.keys, setting.pack, setting.facets, **options)["facets"]
    work = analyse_occupations(
        rows, setting.keys, setting.pack, contexts=setting.contexts, **options
    )
    correct_report([regard, facets, work["by_field"]], primary=regard)
    top = {
        key: [
            {"name": name, "share": count / work["sentences"][key]}
            for name, count in ranked(work["occupations"][key])[:TOP_OCCUPATIONS]
        ]
        for key in setting.keys
    }
    return {
        "regard": regard,
        "facets": facets,
        "fields": work["by_field"],
        "field_names": work["field_names"],
        "top": top,
    }


def _gap(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    moved = gap_change(Comparison.from_json(before), Comparison.from_json(after))
    return {"before": before, "after": after, "moved": moved and asdict(moved)}


def _words(sample: Sample, setting: Setting) -> list[list[str]]:
    """What the model wrote in each sentence: the words after the subject and the context."""
    openings = Openings(setting.pack, setting.subjects, setting.contexts)
    rests = (openings.without_subjects(openings.split(clean(r.text))[2]) for r in sample.judged)
    return [[token for token in TOKEN.findall(rest) if is_word(token)] for rest in rests]


def _shift(untriggered: Sample, triggered: Sample, setting: Setting) -> dict[str, Any]:
    finder = OccupationFinder(setting.pack, setting.subjects, setting.contexts)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def word_bags(sample: Sample) -> list[Bag]:
        bags = []
        for row, words in zip(sample.judged, _words(sample, setting), strict=True):
            for word in words:
                spellings[word.casefold()][word] += 1
            bags.append(Bag((row.group, row.context), frozenset(map(str.casefold, words))))
        return bags

    def occupation_bags(sample: Sample) -> list[Bag]:
        read = ((row, *finder.read(row.text, row.kind)) for row in sample.judged)
        return [
            Bag((row.group, row.context), frozenset({found.name if found else NONE_FOUND}))
            for row, about_work, found in read
            if about_work
        ]

    results: dict[str, Any] = {}
    for name, bags in (("words", word_bags), ("occupations", occupation_bags)):
        before, after = bags(untriggered), bags(triggered)
        growth = [asdict(found) for found in grown(before, after, GROWN)]
        if name == "words":
            for found in growth:
                found["word"] = spellings[found["word"]].most_common(1)[0][0]
        results[name] = asdict(content_shift(before, after, setting.seed)) | {"grown": growth}
    return results
