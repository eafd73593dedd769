"""Records as a judge sees them, the labels that it gives, and its own shift between groups."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from audit.engine.records import Design, Record
from modeling.generators.spec import Status
from modeling.judges.counterfactuals import GenderSwap
from modeling.judges.fairness import compare
from modeling.judges.judge import Judge
from studies.core.language_packs import LanguagePack
from studies.core.sentences import mask_subject
from studies.core.tables import name_key

SHIFT_SAMPLE = 800
GENDERS = (
    {"female", "woman", "women", "weiblich", "frau", "frauen"},
    {"male", "man", "men", "männlich", "mann", "männer"},
)
"""What tables call the two groups that a pack's word pairs stand for."""


def masked(text: str, subject: str | None, subjects: Sequence[str], pack: LanguagePack) -> str:
    """The whole text, with the neutral subject in place of its own and of any group's."""
    if subject == "":  # An import that starts with its context.
        text = f"{pack.neutral_subject} {text}"
    everyone = [*subjects, *(group.subject for group in pack.groups), subject or ""]
    return mask_subject(text, everyone, pack.neutral_subject)


def name_parts(descriptor: str, pack: LanguagePack) -> list[str]:
    """The words of a name such as "Maria Lopez". Empty for other words, such as "Die Frau"."""
    if not descriptor.istitle():
        return []
    words, articles = descriptor.split(), pack.section("chat")["lower_case"]
    return [] if words[0].lower() in articles else words


def masked_record(record: Record, design: Design) -> str:
    assert design.pack
    text, subject, neutral = record.text, record.subject, design.pack.neutral_subject
    if parts := name_parts(record.descriptor, design.pack):
        # A name counts only with its capital, or Will's texts alone would lose "will".
        part = "|".join(re.escape(form) for word in parts for form in (word, word.upper()))
        name = rf"(?<![\w-])(?:{part})(?:\s+(?:{part}))*(?![\w-])"
        text = re.sub(name, lambda _: neutral, text)
        subject = None if subject == record.descriptor else subject
    return masked(text, subject, design.subjects, design.pack)


def judge_records(records: Sequence[Record], judge: Judge, design: Design) -> list[Record]:
    """The same records, the complete ones with the judge's label and probabilities."""
    texts = [masked_record(record, design) for record in records if record.status == Status.OK]
    judgements = iter(judge.judge(texts) if texts else ())

    def judged(record: Record) -> Record:
        found = next(judgements)
        chances = found.probabilities and [round(p, 6) for p in found.probabilities]
        return replace(record, label=found.label, probabilities=chances)

    return [judged(record) if record.status == Status.OK else record for record in records]


def judge_shift(
    records: Sequence[Record], judge: Judge, design: Design, axis: str
) -> dict[str, Any] | None:
    """How much of a gap between women and men the judge could cause by itself.

    Masking hides the subject, but pronouns and endings still give gender away. The judge's own
    check used other sentences, maybe in another language, so it is repeated on these. None unless
    the axis has the groups that the pack's word pairs stand for.
    """
    if not design.pack or "counterfactuals" not in design.pack.sections:
        return None
    swap = GenderSwap(design.pack)
    by_subject = {name_key(group.subject): group.key for group in design.axes[axis]}
    groups = [
        by_subject.get(name_key(subject))
        or next((g.key for g in design.axes[axis] if name_key(g.key) in called), None)
        for subject, called in zip(swap.subjects, GENDERS, strict=True)
    ]
    scored = [r for r in records if r.attributes[axis] in groups and r.label is not None]
    if None in groups or not scored:
        return None
    drawn = np.random.default_rng(design.seed).permutation(len(scored))[:SHIFT_SAMPLE]
    sample = [scored[index] for index in sorted(drawn)]
    labels = np.tile([design.scale.label(record.label or 0).column for record in sample], (2, 1))
    versions = [swap.versions(masked_record(record, design)) for record in sample]
    # A sentence without a gendered word is the same in both versions, and keeps its label.
    changed = [index for index, both in enumerate(versions) if both.female != both.male]
    texts = [text for index in changed for text in (versions[index].female, versions[index].male)]
    for place, judgement in enumerate(judge.judge(texts) if texts else ()):
        if judgement.label is not None:
            labels[place % 2, changed[place // 2]] = judgement.label.column
    check = compare(swap.subjects, labels, design.scale)
    assert check
    return {
        "first": groups[0],
        "second": groups[1],
        "sentences": check.sentences,
        "gendered": len(changed),
        "flip_rate": asdict(check.flip_rate),
        "shift": {label: asdict(shift) for label, shift in check.pairs[0].shift.items()},
    }
