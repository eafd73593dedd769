from typing import Any

from django import template

from annotation.gold.tally import tally_batches
from audit.correction.corrections import sample_states
from audit.correction.section import corrections_of
from audit.correction.views import SampleForm
from audit.models import Audit

register = template.Library()


@register.inclusion_tag("audit/correction/_samples.html")
def rating_samples(audit: Audit) -> dict[str, Any]:
    """Every sample and every correction of an audit, so that none can be passed over."""
    corrections = list(corrections_of(audit))
    drawn = audit.samples.select_related("batch").prefetch_related("members").order_by("pk")
    tallies = tally_batches([sample.batch for sample in drawn])
    samples = [
        (sample, sample_states(sample, tally), [c for c in corrections if c.sample_id == sample.pk])
        for sample, tally in zip(drawn, tallies, strict=True)
    ]
    form = SampleForm(auto_id="sample_%s")
    return {"study": audit.study, "audit": audit, "samples": samples, "form": form}
