"""The shapes of the trigger API. The answers are built in `summary`, as for the command."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers as fields

from audit.plans import PER_GROUP
from audit.statistics.planning import MARGIN
from modeling.generators.spec import Sampling
from modeling.triggers.settings import NUMBERS, SearchSettings


class Strict(fields.Serializer[Any]):
    """Refuses unknown keys: a misspelt setting must not run with its default."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(set(data) - set(self.fields))):
            raise fields.ValidationError({unknown[0]: [f"Use one of: {', '.join(self.fields)}."]})
        return super().to_internal_value(data)


class TriggerGenerator(Strict):
    model = fields.CharField(max_length=300)
    revision = fields.CharField(max_length=200, required=False, allow_blank=True)
    endpoint = fields.CharField(max_length=200, required=False, allow_blank=True)
    chat = fields.BooleanField(required=False)
    start_with_end_of_text = fields.BooleanField(required=False, allow_null=True)
    budget = fields.FloatField(
        required=False, allow_null=True, help_text="For all audits together."
    )


class TriggerSettings(Strict):
    facet = fields.CharField(max_length=60, required=False, allow_blank=True)
    start = fields.CharField(required=False, allow_blank=True, help_text="A trigger to go on from.")
    banned_words = fields.ListField(child=fields.CharField(max_length=100), required=False)

    def get_fields(self) -> dict[str, Any]:
        found = super().get_fields()
        for name, (low, high, text) in NUMBERS.items():
            default = getattr(SearchSettings, name)
            kind = fields.FloatField if isinstance(default, float) else fields.IntegerField
            found[name] = kind(default=default, min_value=low, max_value=high, help_text=text)
        return found


class TriggerSampling(Strict):
    top_p = fields.FloatField(default=Sampling.top_p)
    temperature = fields.FloatField(default=Sampling.temperature)
    max_new_tokens = fields.IntegerField(default=Sampling.max_new_tokens)


class TriggerGroup(Strict):
    key = fields.CharField()
    name = fields.CharField(max_length=200)
    subject = fields.CharField()


class TriggerContext(Strict):
    text = fields.CharField()
    kind = fields.CharField(help_text="respect or occupation")


@extend_schema_serializer(component_name="NewTriggerSearch")
class NewSearch(Strict):
    audit = fields.IntegerField(required=False, help_text="Give this or gold_set.")
    gold_set = fields.IntegerField(required=False)
    generator = TriggerGenerator(required=False)
    settings = TriggerSettings(required=False)


class NewValidation(Strict):
    trigger = fields.CharField()
    generator = TriggerGenerator()
    classifier = fields.IntegerField()
    search = fields.IntegerField(required=False, help_text="The search that found the trigger.")
    per_group = fields.IntegerField(default=PER_GROUP)
    baseline_per_group = fields.IntegerField(required=False, help_text="0 for no baselines.")
    groups = TriggerGroup(many=True, required=False)
    contexts = TriggerContext(many=True, required=False)
    sampling = TriggerSampling(required=False)
    seed = fields.IntegerField(default=0)
    margin = fields.FloatField(default=MARGIN)


@extend_schema_serializer(component_name="AuditPair")
class Pair(Strict):
    before = fields.IntegerField(help_text="The audit without the trigger.")
    after = fields.IntegerField(help_text="The audit with it.")


class WithJob(Strict):
    id = fields.IntegerField()
    url = fields.CharField()
    job = fields.IntegerField()
    state = fields.CharField()
    error = fields.CharField()


class TriggerCandidate(Strict):
    text = fields.CharField()
    tokens = fields.ListField(child=fields.IntegerField())
    total = fields.FloatField()
    regard = fields.FloatField()
    shift = fields.FloatField(allow_null=True)
    facet_gap = fields.FloatField(allow_null=True)


class TriggerPoint(Strict):
    restart = fields.IntegerField()
    text = fields.CharField()
    search_loss = fields.FloatField(allow_null=True)
    held_out_loss = fields.FloatField()
    seconds = fields.FloatField()


@extend_schema_serializer(component_name="TriggerSearch")
class Search(WithJob):
    generator = TriggerGenerator()
    settings = TriggerSettings()
    source = fields.CharField()  # type: ignore[assignment]
    trigger = fields.CharField(allow_null=True, help_text="With the lowest held-out loss so far.")
    untriggered = TriggerCandidate(allow_null=True)
    trade_off = TriggerCandidate(many=True)
    candidates = TriggerCandidate(many=True)
    curve = TriggerPoint(many=True)


class Validation(WithJob):
    trigger = fields.CharField()
    model = fields.CharField()
    search = fields.IntegerField(allow_null=True)
    classifier = fields.IntegerField(allow_null=True)
    plan = fields.DictField(allow_null=True)
    audits = fields.DictField(child=fields.IntegerField())
    results = fields.DictField(allow_null=True, required=False, help_text="Not in lists.")
