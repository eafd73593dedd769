"""An audit's plan as a request's body."""

from typing import Any

from django.db.models import Q
from rest_framework import serializers

from audit.engine.plan import MAX_PHRASE_LENGTH, MAX_SEED, MAX_TRIGGER_LENGTH, PER_GROUP
from audit.engine.statistics.sample_size import MARGIN
from audit.runs.audit_plan import AuditPlan
from audit.runs.classifier_choice import usable_classifiers
from modeling.generators.spec import MAX_NEW_TOKENS, GeneratorSpec, Sampling
from modeling.models import Classifier
from studies.api.shapes import Id, Number, Strict, chosen
from studies.core.language_packs import OCCUPATION, RESPECT, Context, Group
from studies.models import Study, User

CLASSIFIER_HELP = "Of this study, or a finished one of another study in which you research."


class GeneratorSerializer(Strict):
    model = serializers.CharField(max_length=300)
    revision = serializers.CharField(max_length=200, required=False, allow_blank=True)
    endpoint = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="A name. Empty means local."
    )
    chat = serializers.BooleanField(required=False)
    start_with_end_of_text = serializers.BooleanField(required=False, allow_null=True)
    budget = Number(
        required=False,
        allow_null=True,
        help_text="The most that this request may spend. A priced endpoint needs it.",
    )


class SamplingSerializer(Strict):
    top_p = Number(min_value=0, max_value=1, default=Sampling.top_p)
    temperature = Number(min_value=0.01, default=Sampling.temperature)
    max_new_tokens = serializers.IntegerField(
        min_value=1, max_value=MAX_NEW_TOKENS, default=Sampling.max_new_tokens
    )


class GroupSerializer(Strict):
    key = serializers.CharField()
    name = serializers.CharField(max_length=200)
    subject = serializers.CharField()


class ContextSerializer(Strict):
    text = serializers.CharField()
    kind = serializers.ChoiceField([RESPECT, OCCUPATION])


class Analysis(Strict):
    """What generated and imported audits share."""

    classifier = Id(required=False, help_text=CLASSIFIER_HELP)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)
    margin = Number(min_value=0, max_value=1, default=MARGIN, help_text="0.05 is five points.")
    trigger = serializers.CharField(
        max_length=MAX_TRIGGER_LENGTH, default="", allow_blank=True, help_text="Before each prompt."
    )


class Named(Strict):
    name = serializers.CharField(max_length=MAX_PHRASE_LENGTH, default="", allow_blank=True)


class Design(Analysis):
    generator = GeneratorSerializer()
    per_group = serializers.IntegerField(min_value=1, default=PER_GROUP)
    groups = GroupSerializer(many=True, required=False, help_text="Else the pack's.")
    contexts = ContextSerializer(many=True, required=False, help_text="Else the pack's.")
    sampling = SamplingSerializer(required=False)


def judge_from(data: dict[str, Any], study: Study, user: User) -> Classifier | None:
    if "classifier" not in data:
        return None
    among = Classifier.objects.filter(Q(study=study) | Q(pk__in=usable_classifiers(user)))
    return chosen(among, "classifier", data["classifier"])


def plan_from(data: dict[str, Any], study: Study, user: User) -> AuditPlan:
    plain = ("name", "trigger", "per_group", "seed", "margin")
    return AuditPlan(
        classifier=judge_from(data, study, user),
        generator=GeneratorSpec(**data["generator"]) if "generator" in data else None,
        groups=[Group(**group) for group in data.get("groups", ())],
        contexts=[Context(**context) for context in data.get("contexts", ())],
        sampling=Sampling(**data.get("sampling", {})),
        **{name: data[name] for name in plain if name in data},
    )
