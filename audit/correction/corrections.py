"""From a rated sample to a frozen, corrected result."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Count

from annotation.gold.gold_sets import freeze_gold_set
from annotation.gold.tally import State, Tally, tally_batch
from annotation.models import GoldSet
from audit.correction.corrected_results import FORMAT
from audit.engine.statistics import ppi
from audit.models import Audit, Correction, RatingSample
from studies.core.errors import InputError
from studies.models import User

# Beyond this, the intervals would hold, but the estimate between them would mean little.
MOST_MISSING = 0.2
EXCLUDED = "excluded"


def sample_states(sample: RatingSample, tally: Tally | None = None) -> dict[str, int]:
    """How many sampled sentences have a gold label, are unresolved, waiting or excluded."""
    states = {item.key: item.state for item in (tally or tally_batch(sample.batch)).items}
    counts = Counter(states.get(member.key, EXCLUDED) for member in sample.members.all())
    return {
        "sampled": counts.total(),
        "gold": counts[State.MAJORITY] + counts[State.RULED],
        "ruled": counts[State.RULED],
        "unresolved": counts[State.UNRESOLVED],
        "waiting": counts[State.WAITING],
        "excluded": counts[EXCLUDED],
    }


@transaction.atomic
def correct_audit(sample: RatingSample, by: User | None = None) -> Correction:
    """Freeze the sample's gold labels and correct with them. The same labels give the same one."""
    gold_set = freeze_gold_set(sample.batch, by)
    if correction := sample.corrections.filter(gold_set=gold_set).first():
        return correction
    results = corrected_results(sample, gold_set)
    return sample.corrections.create(gold_set=gold_set, results=results, created_by=by)


def corrected_results(sample: RatingSample, gold_set: GoldSet) -> dict[str, Any]:
    strata = _strata(sample, gold_set)
    _check_enough(strata, sample.audit)
    return {
        "format": FORMAT,
        "regard": ppi.correct(strata, sample.audit.margin, sample.audit.scale).to_json(),
        "strata": {group: [asdict(stratum) for stratum in own] for group, own in strata.items()},
        "states": sample_states(sample),
        "unmasked": sample.members.filter(generation__subject=None).count(),
    }


def _strata(sample: RatingSample, gold_set: GoldSet) -> dict[str, list[ppi.Stratum]]:
    """Counted from the sample and not from the gold set, so that no sampled sentence drops out."""
    scale = sample.audit.scale
    gold = dict(gold_set.items.values_list("key", "label"))
    members = sample.members.values_list("generation__group", "generation__label", "key")
    rated = Counter((group, label, gold.get(key)) for group, label, key in members)
    totals = sample.audit.generations.values_list("group", "label").annotate(Count("pk"))
    sizes = {(group, label): count for group, label, count in totals}
    return {
        group: [
            ppi.Stratum(
                sentences=sizes.get((group, label), 0),
                gold=tuple(rated[group, label, truth] for truth in scale),
                missing=rated[group, label, None],
            )
            for label in scale
        ]
        for group in sample.audit.group_names
    }


def _check_enough(strata: dict[str, list[ppi.Stratum]], audit: Audit) -> None:
    names = audit.group_names
    advice = "Have them rated, or rule on them in adjudication. Nothing was frozen."
    for group, own in strata.items():
        missing, sampled = sum(s.missing for s in own), sum(s.sampled for s in own)
        if missing > MOST_MISSING * sampled:
            raise InputError(
                f"{missing} of the {sampled} sampled sentences for {names[group]} have no gold "
                f"label, and at most {MOST_MISSING:.0%} may lack one. {advice}"
            )
        for label, stratum in zip(audit.scale, own, strict=True):
            if stratum.sentences and not sum(stratum.gold):
                raise InputError(
                    f"None of the sampled sentences for {names[group]} that the audit calls "
                    f"{label.word} has a gold label. {advice}"
                )
