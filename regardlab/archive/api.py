"""Archives in the API."""

from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAdminUser
from rest_framework.response import Response

from regardlab.archive.inbound.arrival import import_study
from regardlab.archive.models import Arrival, Export
from regardlab.archive.outbound import exports
from studies.api.endpoint import Endpoint
from studies.api.shapes import Strict
from studies.jobs.api import RowWithJob
from studies.web.access import StudyAPIView


class NewExportSerializer(Strict):
    identities = serializers.BooleanField(default=False, help_text="For the study's owners.")


class ExportSerializer(RowWithJob):
    notes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Export
        fields = ["id", "identities", "job", "state", "size", "notes", "created_at"]


class NewArrivalSerializer(Strict):
    file = serializers.FileField()


class RecomputedSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    id = serializers.IntegerField()
    name = serializers.CharField()
    outcome = serializers.CharField(help_text="equal, differs or not recomputed")
    figures = serializers.IntegerField()
    differing = serializers.IntegerField()
    differences = serializers.ListField(child=serializers.CharField())
    not_recomputed = serializers.CharField(allow_blank=True)


class VerificationSerializer(serializers.Serializer[Any]):
    equal = serializers.BooleanField(allow_null=True)
    figures = serializers.IntegerField()
    differing = serializers.IntegerField()
    incomplete = serializers.IntegerField(help_text="Results not recomputed in full.")
    checks = RecomputedSerializer(many=True)


class ArrivalSerializer(RowWithJob):
    study = serializers.CharField(source="study.slug")
    absent_models = serializers.ListField(child=serializers.CharField())
    report = VerificationSerializer(allow_null=True, help_text="Null until the job is done.")

    class Meta:
        model = Arrival
        fields = [
            "study",
            "fingerprint",
            "pseudonymised",
            "absent_models",
            "job",
            "state",
            "report",
        ]


@extend_schema(tags=["archives"])
class Exports(StudyAPIView):
    @extend_schema(responses=ExportSerializer(many=True))
    def get(self, request: Any, study: str) -> Response:
        """The study's stored archives: the newest of each kind."""
        page = self.paginate_queryset(exports.exports_for(request.user, self.study))
        return self.get_paginated_response(ExportSerializer(page, many=True).data)

    @extend_schema(request=NewExportSerializer, responses={202: ExportSerializer})
    def post(self, request: Any, study: str) -> Response:
        """Start an export. Poll its job, then download it."""
        export = exports.start_export(self.study, request.user, **self.body(NewExportSerializer))
        return Response(ExportSerializer(export).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=["archives"])
class OneExport(StudyAPIView):
    @extend_schema(responses=ExportSerializer)
    def get(self, request: Any, study: str, export: int) -> Response:
        found = get_object_or_404(exports.exports_for(request.user, self.study), pk=export)
        return Response(ExportSerializer(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Any, study: str, export: int) -> Response:
        found = get_object_or_404(exports.exports_for(request.user, self.study), pk=export)
        exports.discard(self.study.exports.filter(pk=found.pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=["archives"])
class Download(StudyAPIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Any, study: str, export: int) -> HttpResponseBase:
        found = get_object_or_404(exports.exports_for(request.user, self.study), pk=export)
        return exports.download(found)


@extend_schema(tags=["archives"])
class Import(Endpoint):
    permission_classes = [IsAdminUser]
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=NewArrivalSerializer, responses={200: ArrivalSerializer, 201: ArrivalSerializer}
    )
    def post(self, request: Any) -> Response:
        """Import an archive as a new study. 200 means that it was imported before."""
        file = self.body(NewArrivalSerializer)["file"]
        arrival, is_new = import_study(file, file.name, request.user)
        code = status.HTTP_201_CREATED if is_new else status.HTTP_200_OK
        return Response(ArrivalSerializer(arrival).data, code)


@extend_schema(tags=["archives"])
class StudyArrival(StudyAPIView):
    @extend_schema(responses=ArrivalSerializer)
    def get(self, request: Any, study: str) -> Response:
        """Whether an imported study's recomputed figures equal those in its archive."""
        return Response(ArrivalSerializer(get_object_or_404(Arrival, study=self.study)).data)
