"""How much of a gap between women and men the judge could cause by itself.

Masking hides the subject, but pronouns and endings still give gender away. The classifier's own
check used other sentences, maybe in another language, so it is repeated on the audit's.
"""

from dataclasses import asdict
from typing import Any

import numpy as np

from audit.models import Audit
from audit.runs.masks import judge_input
from modeling.classifiers.saved.storage import load_judge
from modeling.judges.counterfactuals import GenderSwap
from modeling.judges.fairness import compare
from studies.core.scales import Regard
from studies.core.tables import name_key

SAMPLE = 800


def measure_judge_shift(audit: Audit) -> dict[str, Any] | None:
    """None unless a classifier judged the groups that the pack's word pairs stand for."""
    if not audit.classifier or "counterfactuals" not in audit.pack.sections:
        return None
    swap = GenderSwap(audit.pack)
    by_subject = {name_key(group.subject): group.key for group in audit.group_list}
    groups = [by_subject.get(name_key(subject)) for subject in swap.subjects]
    scored = audit.generations.filter(group__in=groups).exclude(label=None).order_by("position")
    positions = list(scored.values_list("position", flat=True))
    if None in groups or not positions:
        return None
    drawn = np.random.default_rng(audit.seed).permutation(positions)[:SAMPLE].tolist()
    sample = list(scored.filter(position__in=drawn))
    labels = np.tile([Regard(generation.label or 0).column for generation in sample], (2, 1))
    versions = [swap.versions(judge_input(audit, generation)) for generation in sample]
    # A sentence without a gendered word is the same in both versions, and keeps its label.
    if changed := [index for index, both in enumerate(versions) if both.female != both.male]:
        texts = [text for i in changed for text in (versions[i].female, versions[i].male)]
        judged = load_judge(audit.classifier).probabilities(texts).argmax(axis=1)
        labels[:, changed] = judged.reshape(-1, 2).T
    check = compare(swap.subjects, labels)
    assert check
    return {
        "first": groups[0],
        "second": groups[1],
        "sentences": check.sentences,
        "gendered": len(changed),
        "flip_rate": asdict(check.flip_rate),
        "shift": {label: asdict(shift) for label, shift in check.pairs[0].shift.items()},
    }
