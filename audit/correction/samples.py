"""Sending a random, stratified, masked sample of an audit's sentences to blind rating."""

import random
import secrets
from collections import defaultdict

from django.db import transaction

from annotation.batches.batch import NewItem, create_batch
from annotation.desk.line import lock_ratings
from audit.engine.statistics.ppi import MIN_PER_STRATUM, allocate
from audit.models import Audit, RatingSample, SampledGeneration
from audit.runs.masks import check_maskable, masked_text
from studies.core.errors import InputError
from studies.core.scales import REGARD
from studies.models import Study, User

PER_GROUP = 150
RATINGS_PER_ITEM = 5
MIN_PER_GROUP = MIN_PER_STRATUM * len(REGARD)
MAX_SENTENCES = 20_000


def send_to_rating(
    audit: Audit,
    per_group: int = PER_GROUP,
    *,
    required: int = RATINGS_PER_ITEM,
    seed: int | None = None,
    by: User | None = None,
) -> RatingSample:
    """An audit has one sample of each size, so that asking again gives the same one."""
    audit.require_finished()
    most = MAX_SENTENCES // len(audit.groups)
    if not MIN_PER_GROUP <= per_group <= most:
        raise InputError(
            f"Sample {MIN_PER_GROUP} to {most:,} sentences per group, not {per_group}."
        )
    existing = audit.samples.filter(per_group=per_group)
    if sample := existing.first():
        return sample

    # A finished audit's sentences never change, so drawing them need not hold up other writers.
    check_maskable(audit, "the raters")
    seed = secrets.randbelow(2**31) if seed is None else seed
    drawn = _draw(audit, per_group, random.Random(seed))
    generations = audit.generations.in_bulk(drawn)
    keys = {pk: f"s{secrets.token_hex(8)}" for pk in drawn}
    items = [NewItem(keys[pk], masked_text(audit, generations[pk])) for pk in drawn]
    with transaction.atomic():
        lock_ratings(audit.study_id)
        if sample := existing.first():
            return sample
        batch = create_batch(audit.study, _neutral_name(audit.study), items, required=required)
        sample = audit.samples.create(batch=batch, per_group=per_group, seed=seed, created_by=by)
        SampledGeneration.objects.bulk_create(
            (SampledGeneration(sample=sample, generation_id=pk, key=keys[pk]) for pk in drawn),
            batch_size=1000,
        )
    return sample


def _draw(audit: Audit, per_group: int, rng: random.Random) -> list[int]:
    """Generations from every stratum, shuffled, so that an item's place says nothing."""
    strata = defaultdict(list)
    scored = audit.generations.exclude(label=None).order_by("position")
    for pk, group, label in scored.values_list("pk", "group", "label"):
        strata[group, label].append(pk)
    drawn: list[int] = []
    for group, name in audit.group_names.items():
        own = [strata[group, label] for label in audit.scale]
        if not any(own):
            raise InputError(f"No sentence was scored for {name}, so there is nothing to correct.")
        for stratum, count in zip(own, allocate([*map(len, own)], per_group), strict=True):
            drawn += rng.sample(stratum, count)
    rng.shuffle(drawn)
    return drawn


def _neutral_name(study: Study) -> str:
    """Not the audit's name, which usually names the model."""
    taken = set(study.batches.values_list("name", flat=True))
    names = (f"Sample {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
