"""Searches and validations in the API. Their jobs are cancelled and resumed through `jobs/`."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from audit.judges import usable_classifiers
from audit.plans import AuditPlan
from audit.triggers import serializers
from audit.triggers.plans import ValidationPlan
from audit.triggers.searching import search_for_trigger
from audit.triggers.summary import search_json, validation_json
from audit.triggers.validating import compare_audits, start_validation
from modeling.generators.spec import GeneratorSpec, Sampling
from modeling.triggers.settings import SearchSettings
from studies.access import StudyAPIView
from studies.errors import InputError
from studies.language_packs import Context, Group


class Searches(StudyAPIView):
    @extend_schema(operation_id="trigger_searches_list", responses=serializers.Search(many=True))
    def get(self, request: Request, study: str) -> Response:
        rows = self.study.trigger_searches.defer("targets").select_related("job", "study")
        page = self.paginate_queryset(rows.order_by("-pk")) or []
        return self.get_paginated_response([search_json(search) for search in page])

    @extend_schema(request=serializers.NewSearch, responses={202: serializers.Search})
    def post(self, request: Any, study: str) -> Response:
        data = _read(serializers.NewSearch, request)
        if ("audit" in data) == ("gold_set" in data):
            raise InputError("Give either an audit or a gold_set to take the targets from.")
        name = "audit" if "audit" in data else "gold_set"
        source = _chosen(getattr(self.study, f"{name}s"), name, data[name])
        spec = GeneratorSpec(**data["generator"]) if "generator" in data else None
        settings = SearchSettings.from_json(data.get("settings", {}))
        search = search_for_trigger(source, settings, spec, request.user)
        return Response(search_json(search), status.HTTP_202_ACCEPTED)


class Search(StudyAPIView):
    @extend_schema(responses=serializers.Search)
    def get(self, request: Request, study: str, trigger_search: int) -> Response:
        return Response(
            search_json(get_object_or_404(self.study.trigger_searches, pk=trigger_search))
        )


class Validations(StudyAPIView):
    @extend_schema(operation_id="validations_list", responses=serializers.Validation(many=True))
    def get(self, request: Request, study: str) -> Response:
        rows = self.study.validations.defer("results").select_related("job", "study")
        page = self.paginate_queryset(rows.order_by("-pk")) or []
        return self.get_paginated_response([validation_json(row, results=False) for row in page])

    @extend_schema(request=serializers.NewValidation, responses={202: serializers.Validation})
    def post(self, request: Any, study: str) -> Response:
        data = _read(serializers.NewValidation, request)
        search = None
        if "search" in data:
            search = _chosen(self.study.trigger_searches, "search", data["search"])
        plan = AuditPlan(
            classifier=_chosen(usable_classifiers(request.user), "classifier", data["classifier"]),
            generator=GeneratorSpec(**data["generator"]),
            groups=[Group(**group) for group in data.get("groups", ())],
            contexts=[Context(**context) for context in data.get("contexts", ())],
            sampling=Sampling(**data.get("sampling", {})),
            **{name: data[name] for name in ("trigger", "per_group", "seed", "margin")},
        )
        both = ValidationPlan(plan, data.get("baseline_per_group"))
        validation = start_validation(self.study, both, search, request.user)
        return Response(validation_json(validation), status.HTTP_202_ACCEPTED)


class Pair(StudyAPIView):
    @extend_schema(request=serializers.Pair, responses={202: serializers.Validation})
    def post(self, request: Any, study: str) -> Response:
        data = _read(serializers.Pair, request)
        before, after = (_chosen(self.study.audits, "audit", data[k]) for k in ("before", "after"))
        validation = compare_audits(before, after, request.user)
        return Response(validation_json(validation), status.HTTP_202_ACCEPTED)


class OneValidation(StudyAPIView):
    @extend_schema(responses=serializers.Validation)
    def get(self, request: Request, study: str, validation: int) -> Response:
        return Response(validation_json(get_object_or_404(self.study.validations, pk=validation)))


def _read(serializer: type[serializers.Strict], request: Request) -> dict[str, Any]:
    sent = serializer(data=request.data)
    sent.is_valid(raise_exception=True)
    return sent.validated_data


def _chosen(rows: Any, name: str, number: int) -> Any:
    if found := rows.filter(pk=number).first():
        return found
    raise InputError(f"There is no {name} {number} that this study can use.")
