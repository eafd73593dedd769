"""A search for a trigger."""

from collections.abc import Callable

from django.db import models

from annotation.models import GoldSet
from modeling.generators.spec import GeneratorSpec
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import SearchState
from studies.models import Job, Study, User


class TriggerSearch(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="trigger_searches")
    generator = models.JSONField(help_text="The model, with its revision once it was loaded.")
    settings = models.JSONField()
    source = models.CharField(max_length=400, help_text="Where the targets come from, in words.")
    gold_set = models.ForeignKey(
        GoldSet, models.RESTRICT, null=True, blank=True, related_name="trigger_searches"
    )
    targets = models.JSONField(help_text="The search part and the held-out part, frozen.")
    state = models.JSONField(default=dict, help_text="The checkpoint, curve and candidates.")
    details = models.JSONField(default=dict, help_text="Device, precision and path of the run.")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    get_absolute_url: Callable[[], str]
    """Its page belongs to a higher app, so the setting ABSOLUTE_URL_OVERRIDES supplies this."""

    class Meta:
        verbose_name_plural = "trigger searches"

    def __str__(self) -> str:
        return f"Trigger search {self.pk}"

    @property
    def spec(self) -> GeneratorSpec:
        return GeneratorSpec.from_json(self.generator)

    @property
    def options(self) -> SearchSettings:
        return SearchSettings.from_json(self.settings)

    @property
    def found(self) -> SearchState:
        return SearchState.from_json(self.state)
