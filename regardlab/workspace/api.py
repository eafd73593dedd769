"""The pipeline and the language pack in the API."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from regardlab.workspace import pipeline
from regardlab.workspace.packs import SECTIONS, change_section
from studies.api.shapes import Strict
from studies.web.access import StudyAPIView


class Stage(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = serializers.ChoiceField(
        [pipeline.TO_DO, pipeline.UNDER_WAY, pipeline.DONE, pipeline.STOPPED]
    )
    standing = serializers.CharField()


class Pipeline(serializers.Serializer[Any]):
    stages = Stage(many=True)
    next = serializers.CharField(allow_null=True, help_text="The name of the stage to take up.")


class PackSection(Strict):
    entries = serializers.DictField(help_text="A change needs only the entries that it replaces.")


class PipelineView(StudyAPIView):
    @extend_schema(responses=Pipeline, tags=["studies"])
    def get(self, request: Request, study: str) -> Response:
        """See where each stage stands."""
        stages = pipeline.stages(self.study)
        following = pipeline.next_stage(stages)
        return Response(Pipeline({"stages": stages, "next": following and following.name}).data)


@extend_schema(
    parameters=[OpenApiParameter("section", str, "path", enum=list(SECTIONS))], tags=["studies"]
)
class PackSectionView(StudyAPIView):
    @extend_schema(responses=PackSection)
    def get(self, request: Request, study: str, section: str) -> Response:
        """Read a section of the study's language pack."""
        return Response({"entries": self.study.pack.section(_known(section))})

    @extend_schema(request=PackSection, responses=PackSection)
    def post(self, request: Request, study: str, section: str) -> Response:
        """Replace some of its entries. Finished results keep the pack they were made with."""
        changed = change_section(self.study, _known(section), self.body(PackSection)["entries"])
        return Response({"entries": changed.pack_sections[section]})


def _known(section: str) -> str:
    if section not in SECTIONS:
        raise Http404
    return section
