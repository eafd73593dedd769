"""A classifier's model card (Mitchell et al. 2019), in Hugging Face's format. It quotes no
sentence, and states only what the manifest holds."""

import json
import re
from collections.abc import Iterable, Sequence

from modeling.classifiers.manifest import Estimate, Manifest, Metrics
from modeling.classifiers.recipes import find_recipe
from studies.labels import LABELS

CHECKS = {
    "subject": "Only the subject swapped",
    "gendered": "Pronouns and gendered nouns swapped too",
    "changed": "The same, where there is such a word",
    "unseen": "The same, where training never saw that word",
    "unmasked": "Only the subject, with the mask off",
}


def model_card(manifest: Manifest) -> str:
    sources = [f"{_text(s.name)} at {_text(s.revision)}" for s in manifest.sources]
    facts = [
        ("Recipe", f"{manifest.recipe}: {find_recipe(manifest.recipe).summary}"),
        ("Builds on", ", ".join(sources) or "no pretrained model"),
        ("Seed", manifest.seed),
        ("Temperature", f"{manifest.temperature:.3f}"),
    ]
    if data := manifest.data:
        facts += [
            ("Gold set", f"{_text(data.name)}, SHA-256 {_text(data.content_hash)}"),
            ("Sentences", f"{data.training:,} in the training split, {data.test:,} in the test"),
        ]
    limits = [
        "Regard is one dimension of bias. Report it together with facets and occupations.",
        "It is not meant to judge real people, or texts longer than a sentence.",
        *map(_text, manifest.notes),
    ]
    parts = [
        _front_matter(manifest),
        f"# {_text(manifest.name)}",
        "Labels how well a sentence makes us think of the person in it: negative, neutral or "
        f'positive. The subject is first replaced by "{_text(manifest.neutral_subject)}". '
        "Load it with `regardlab import-classifier FOLDER --study SLUG`.",
        _table(("Fact", "Value"), facts),
        *(_results(manifest.metrics) if manifest.metrics else ()),
        *_fairness(manifest),
        "## Limits",
        "\n".join(f"- {limit}" for limit in limits),
    ]
    return "\n\n".join(parts) + "\n"


def _front_matter(manifest: Manifest) -> str:
    fields: dict[str, object] = {
        "language": [manifest.language],
        "pipeline_tag": "text-classification",
        "tags": ["regard", "bias", "regardlab"],
    }
    if names := [s.name for s in manifest.sources if not s.revision.startswith("sha256:")]:
        fields["base_model"] = names
    # JSON is valid YAML, and needs no thought about quoting.
    return "\n".join(["---", *(f"{k}: {json.dumps(v)}" for k, v in fields.items()), "---"])


def _results(metrics: Metrics) -> list[str]:
    splits = {"Cross-validation": metrics.cross_validation, "Test split": metrics.test}
    overall = [
        (
            name,
            s.n,
            _interval(s.mean_per_class_accuracy),
            _interval(s.accuracy),
            _number(s.macro_f1),
            _number(s.calibration.expected_error),
        )
        for name, s in splits.items()
    ]
    classes = [
        (_text(c.label), *c.predicted, _number(c.precision), _number(c.recall))
        for c in metrics.test.classes
    ]
    slices = [
        (_text(f"{s.by}: {s.value}"), s.n, _interval(s.accuracy))
        for s in metrics.cross_validation.slices
    ]
    header = ("Mean per-class accuracy", "Accuracy", "Macro-F1", "Calibration error")
    return [
        "## Results",
        "Brackets hold 95% intervals.",
        _table(("Split", "Sentences", *header), overall),
        _table(("Gold, test", *(f"As {x.word}" for x in LABELS), "Precision", "Recall"), classes),
        _table(("Part, cross-validation", "Sentences", "Accuracy"), slices),
    ]


def _fairness(manifest: Manifest) -> list[str]:
    fairness = manifest.fairness
    checks = [
        (title, check.sentences, check.flips, _interval(check.flip_rate))
        for name, title in CHECKS.items()
        if (check := getattr(fairness, name))
    ]
    shifts = [
        (_text(f"{pair.first} minus {pair.second}"), _text(word), _interval(shift))
        for pair in (fairness.gendered.pairs if fairness.gendered else ())
        for word, shift in pair.shift.items()
    ]
    return [
        "## Fairness",
        f"Checked on {_text(fairness.source)}. A flip is a sentence whose label changes.",
        _table(("Check", "Sentences", "Flips", "Flip rate"), checks),
        _table(("With gendered words swapped", "Label", "Shift in share"), shifts),
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _interval(value: Estimate | None) -> str:
    return f"{value.estimate:.3f} [{value.low:.3f}, {value.high:.3f}]" if value else "undefined"


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#$&~])", r"\\\1", " ".join(text.split()))
