"""Reading, excluding and exporting what participants wrote."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies.api.endpoint import gives_table
from studies.api.shapes import Id, Label, Reason, Row, Strict, texts
from studies.core.errors import InputError
from studies.web.access import StudyAPIView
from surveys.models import Sentence, Survey
from surveys.results import data_tables
from surveys.results.review import exclude_sentences, restore_sentences
from surveys.setup.forms import SentenceFilter

MAX_IDS = 1000


class SentenceSerializer(Row):
    key = serializers.CharField(help_text="Its id in exports and batches.")
    author = serializers.CharField(source="participant.pseudonym")
    intended = Label()
    flags = texts()

    class Meta:
        model = Sentence
        fields = [
            *("id", "key", "text", "author", "intended", "prompt"),
            *("seconds", "flags", "excluded", "sent_at"),
        ]


class SentenceQuery(Strict):
    show = serializers.ChoiceField(["flagged", "kept", "excluded"], required=False)
    intended = Label(required=False)
    participant = serializers.CharField(required=False, max_length=20, help_text="A pseudonym.")
    text = serializers.CharField(required=False, max_length=200, help_text="A part of the text.")

    def validate_intended(self, label: int) -> str:
        return str(int(label))


class SentenceIds(Strict):
    sentences = serializers.ListField(child=Id(), min_length=1, max_length=MAX_IDS)


class SentenceExclusion(SentenceIds, Reason):
    pass


class Changed(serializers.Serializer[Any]):
    changed = serializers.IntegerField(help_text="How many sentences.")


class Sentences(StudyAPIView):
    @extend_schema(parameters=[SentenceQuery], responses=SentenceSerializer(many=True))
    def get(self, request: Request, study: str, survey: int) -> Response:
        """List a survey's sentences."""
        found = get_object_or_404(self.study.surveys, pk=survey)
        scale = found.scale
        rows = SentenceFilter(self.query(SentenceQuery, scale=scale), scale=scale).apply(found)
        return self.page(
            rows.select_related("participant").order_by("pk"), SentenceSerializer, scale=scale
        )


class ExcludeSentences(StudyAPIView):
    @extend_schema(request=SentenceExclusion, responses=Changed)
    def post(self, request: Request, study: str, survey: int) -> Response:
        """Leave sentences out of rating, which frees their places in the quota."""
        found, data = get_object_or_404(self.study.surveys, pk=survey), self.body(SentenceExclusion)
        ids = _known(found, data["sentences"])
        return Response({"changed": exclude_sentences(found, ids, data["reason"])})


class RestoreSentences(StudyAPIView):
    @extend_schema(request=SentenceIds, responses=Changed)
    def post(self, request: Request, study: str, survey: int) -> Response:
        """Take excluded sentences back."""
        found = get_object_or_404(self.study.surveys, pk=survey)
        ids = _known(found, self.body(SentenceIds)["sentences"])
        return Response({"changed": restore_sentences(found, ids)})


class SentenceTable(StudyAPIView):
    @gives_table
    def get(self, request: Request, study: str, survey: int) -> HttpResponse:
        """Download the sentences."""
        found = get_object_or_404(self.study.surveys, pk=survey)
        return data_tables.sentences_file(found, self.table_format()).response()


class ParticipantTable(StudyAPIView):
    @gives_table
    def get(self, request: Request, study: str, survey: int) -> HttpResponse:
        """Download the participants, with their panel ids and demographics."""
        found = get_object_or_404(self.study.surveys, pk=survey)
        return data_tables.participants_file(found, self.table_format()).response()


def _known(survey: Survey, ids: list[int]) -> list[int]:
    if unknown := set(ids) - set(survey.sentences.filter(pk__in=ids).values_list("pk", flat=True)):
        raise InputError(f"This survey has no sentence {min(unknown)}. Nothing was changed.")
    return ids
