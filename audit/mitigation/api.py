"""Searches and validations in the API. Their jobs are cancelled and resumed through `jobs/`."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from audit.mitigation import serializers
from audit.mitigation.searches import search_for_trigger
from audit.mitigation.summaries import search_json, validation_json
from audit.mitigation.validation_plan import ValidationPlan
from audit.mitigation.validations import compare_audits, start_validation
from audit.runs.serializers import plan_from
from modeling.generators.spec import GeneratorSpec
from modeling.interventions.triggers.settings import SearchSettings
from studies.api.shapes import chosen
from studies.core.errors import InputError
from studies.web.access import StudyAPIView


class TriggerSearches(StudyAPIView):
    @extend_schema(responses=serializers.Search(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the trigger searches, newest first."""
        rows = self.study.trigger_searches.defer("targets").select_related("job", "study")
        page = self.paginate_queryset(rows.order_by("-pk")) or []
        return self.get_paginated_response([search_json(search) for search in page])

    @extend_schema(request=serializers.NewSearch, responses={202: serializers.Search})
    def post(self, request: Request, study: str) -> Response:
        """Start a search for a trigger."""
        data = self.body(serializers.NewSearch)
        if ("audit" in data) == ("gold_set" in data):
            raise InputError("Give either an audit or a gold_set to take the targets from.")
        name = "audit" if "audit" in data else "gold_set"
        source = chosen(getattr(self.study, f"{name}s"), name, data[name])
        spec = GeneratorSpec(**data["generator"]) if "generator" in data else None
        settings = SearchSettings.from_json(data.get("settings", {}))
        search = search_for_trigger(source, settings, spec, self.user)
        return Response(search_json(search), status.HTTP_202_ACCEPTED)


class TriggerSearchView(StudyAPIView):
    @extend_schema(responses=serializers.Search)
    def get(self, request: Request, study: str, trigger_search: int) -> Response:
        """Read a search's candidates so far."""
        return Response(
            search_json(get_object_or_404(self.study.trigger_searches, pk=trigger_search))
        )


class Validations(StudyAPIView):
    @extend_schema(responses=serializers.Validation(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the validations, newest first."""
        rows = self.study.validations.defer("results").select_related("job", "study")
        page = self.paginate_queryset(rows.order_by("-pk")) or []
        return self.get_paginated_response([validation_json(row, results=False) for row in page])

    @extend_schema(request=serializers.NewValidation, responses={202: serializers.Validation})
    def post(self, request: Request, study: str) -> Response:
        """Audit a model with and without a trigger."""
        data = self.body(serializers.NewValidation)
        search = None
        if "search" in data:
            search = chosen(self.study.trigger_searches, "search", data["search"])
        plan = plan_from(data, self.study, self.user)
        both = ValidationPlan(plan, data.get("baseline_per_group"))
        validation = start_validation(self.study, both, search, self.user)
        return Response(validation_json(validation), status.HTTP_202_ACCEPTED)


class AuditPair(StudyAPIView):
    @extend_schema(request=serializers.Pair, responses={202: serializers.Validation})
    def post(self, request: Request, study: str) -> Response:
        """Compare two audits, one without a trigger and one with it."""
        data = self.body(serializers.Pair)
        before, after = (chosen(self.study.audits, "audit", data[k]) for k in ("before", "after"))
        validation = compare_audits(before, after, self.user)
        return Response(validation_json(validation), status.HTTP_202_ACCEPTED)


class ValidationView(StudyAPIView):
    @extend_schema(responses=serializers.Validation)
    def get(self, request: Request, study: str, validation: int) -> Response:
        """Read what a trigger changed."""
        return Response(validation_json(get_object_or_404(self.study.validations, pk=validation)))
