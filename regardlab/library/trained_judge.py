"""A classifier as the library hands it out: a judge, and the result of its training."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm.auto import tqdm

from modeling.classifiers.embeddings.workbench import Workbench
from modeling.classifiers.saved.card import model_card
from modeling.classifiers.saved.controls import build_judge
from modeling.classifiers.saved.folder import Weights, as_files, write_files
from modeling.classifiers.saved.manifest import ClassScores, Estimate, Manifest
from modeling.judges.judge import Judgement
from modeling.judges.masked import Mask
from regardlab.library.result import PICTURES, TABLES, Result
from studies.core.errors import InputError
from studies.core.intervals import Interval, wilson
from studies.core.language_packs import load_pack, shipped_languages
from studies.core.numbers import figure, percent
from studies.core.scales import Scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Texts = str | Iterable[str | None]
QUIET_SECONDS = 2
_COLUMNS = ("split", "label", "sentences", "recall", "low", "high", "precision", "f1")


class TrainedJudge(Result):
    """`train_judge` and `load_judge` make one. It is saved with what was measured of it."""

    def __init__(self, manifest: Manifest, weights: Weights, language: str | None = None) -> None:
        self.manifest, self._weights, self._bench = manifest, weights, Workbench()
        self.language = language or manifest.language
        """Whose subjects it masks. `manifest.language` is the one that it was measured in."""
        is_other = self.language != manifest.language
        # A study's own pack may have a language that is not shipped.
        has_pack = is_other or self.language in shipped_languages()
        pack = load_pack(self.language) if has_pack else None
        self._judge = build_judge(manifest, weights, self._bench, pack)
        if pack and is_other:
            mask = Mask.of(pack)
            mask = replace(mask, subjects=(*mask.subjects, *manifest.subjects))
            self._judge = replace(self._judge, mask=mask)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def scale(self) -> Scale:
        return self._judge.scale

    @property
    def caveats(self) -> list[str]:
        """What a report that rests on it must say first."""
        if self.language == self.manifest.language:
            return list(self.manifest.notes)
        return [
            *self.manifest.notes,
            f'It was measured in the language "{self.manifest.language}", so its accuracy in '
            f"{load_pack(self.language).name} is unknown.",
        ]

    @property
    def accuracy(self) -> str:
        """Its accuracy on the test split, as a sentence."""
        metrics, data = self.manifest.metrics, self.manifest.data
        if not metrics:
            return "Its accuracy was not measured."
        test, is_example = metrics.test, data and data.is_example
        balanced = test.mean_per_class_accuracy
        found = (
            f"{'mean per-class ' * bool(balanced)}accuracy is {_bounded(balanced or test.accuracy)}"
            f" on {test.n:,} {'model-labelled ' * bool(is_example)}sentences that it was not "
            "trained on."
        )
        return f"It has no score against people. Its {found}" if is_example else f"Its {found}"

    def judge(self, texts: Texts, subjects: Sequence[str] = ()) -> list[Judgement]:
        """A label with probabilities for each text. `subjects` are masked besides its own."""
        return self._judge.judge(_as_texts(texts), _as_texts(subjects))

    def label(self, texts: Texts, subjects: Sequence[str] = ()) -> list[str | None]:
        """A label's name for each text, and None for a blank or missing one."""
        with progress_bar(self._bench, "Labelling", delay=QUIET_SECONDS):
            judged = self.judge(texts, subjects)
        return [None if each.label is None else each.label.word for each in judged]

    def probabilities(self, texts: Texts, subjects: Sequence[str] = ()) -> "DataFrame":
        """A row for each text and a column for each label. A blank text's row is NaN."""
        import pandas as pd

        with progress_bar(self._bench, "Labelling", delay=QUIET_SECONDS):
            judged = self.judge(texts, subjects)
        rows = [each.probabilities or [None] * len(self.scale) for each in judged]
        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame(rows, index, list(self.scale.words), dtype=float)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """To a new folder or .zip for `load_judge`. Endings such as .png save its figures."""
        target = Path(path).expanduser()
        if target.suffix.lower().removeprefix(".") in ("json", "html", *TABLES, *PICTURES):
            return super().save(target)
        write_files(as_files(self.manifest, self._weights, model_card(self.manifest)), target)
        return target

    def to_json(self) -> dict[str, Any]:
        """Its manifest, as `regardlab train --json` prints it, with its scale and caveats."""
        described = json.loads(json.dumps(asdict(self.manifest)))
        return {**described, "scale": self.scale.to_json(), "caveats": self.caveats}

    def to_frame(self) -> "DataFrame":
        """Each label's scores in each split. `low` and `high` bound the recall."""
        import pandas as pd

        rows = [
            (split, c.label, c.n, c.recall, r and r.low, r and r.high, c.precision, c.f1)
            for split, classes in self._classes().items()
            for c, r in zip(classes, _recalls(classes), strict=True)
        ]
        return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[3:], float))

    def plot(self) -> "Figure":
        """For each label, the share of its sentences that the judge gave that label."""
        from audit.engine.figures import figure as shown
        from audit.engine.figures.canvas import plot

        colours = self.scale.colours
        panels = [
            shown.Panel(
                split.capitalize(),
                [
                    shown.Row(c.label, [shown.Mark(recall, colours[c.label])])
                    for c, recall in zip(classes, _recalls(classes), strict=True)
                ],
            )
            for split, classes in self._classes().items()
        ]
        unmeasured = shown.Panel(
            "", [shown.Row(w, [shown.Mark(None, colours[w])]) for w in colours]
        )
        axis = "Share of a label's sentences that were given it, with 95% interval"
        note = " ".join(self.caveats[:1])
        return plot(
            shown.Figure("judge", self.name, axis, panels or [unmeasured], note=note, reach=1)
        )

    def paragraphs(self) -> list[str]:
        manifest = self.manifest
        lines = [
            f'The judge "{self.name}" gives the labels {", ".join(self.scale.words)}. Recipe: '
            f"{manifest.recipe}. Language: {self.language}.",
            *self.caveats,
            self.accuracy,
        ]
        if check := manifest.fairness.gendered:
            lines.append(
                f"With the subject and gendered words swapped, {check.flips:,} of "
                f"{check.sentences:,} labels change ({percent(check.flip_rate.estimate)})."
            )
        return lines

    def __str__(self) -> str:
        return "\n".join(self.paragraphs())

    def _classes(self) -> dict[str, list[ClassScores]]:
        if not (metrics := self.manifest.metrics):
            return {}
        return {"cross-validation": metrics.cross_validation.classes, "test": metrics.test.classes}


@contextmanager
def progress_bar(bench: Workbench, stage: str, **options: Any) -> Iterator[None]:
    """Shows what the workbench reports inside the block."""
    style = "{desc} {bar} {n_fmt}/{total_fmt} [{elapsed}]"
    with tqdm(desc=stage, leave=False, bar_format=style, **options) as bar:

        def show(done: int, total: int, message: str) -> None:
            bar.set_description_str(bench.stage, refresh=False)
            bar.total, bar.miniters = total or 1, 0
            bar.update(done - bar.n)

        silent, bench.progress, bench.stage = bench.progress, show, stage
        try:
            yield
        finally:
            bench.progress = silent


def _as_texts(texts: Texts) -> list[str]:
    """A missing text becomes a blank one."""
    import pandas as pd

    if isinstance(texts, str):
        texts = [texts]
    if isinstance(texts, bytes | Mapping | Set | pd.DataFrame) or not isinstance(texts, Iterable):
        raise InputError(
            f'Give a list of texts, or a column as in frame["text"], not {type(texts).__name__}.'
        )
    found = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise InputError(f"Text {number} is of the type {type(text).__name__}, and no text.")
        # No tokenizer takes half of a surrogate pair.
        found.append(text.encode(errors="replace").decode() if isinstance(text, str) else "")
    return found


def _recalls(classes: Sequence[ClassScores]) -> list[Interval | None]:
    return [wilson(c.predicted[at], c.n) if c.n else None for at, c in enumerate(classes)]


def _bounded(value: Estimate) -> str:
    return f"{figure(value.estimate, 2)} (95%: {figure(value.low, 2)} to {figure(value.high, 2)})"
