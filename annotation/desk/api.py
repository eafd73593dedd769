"""The rating page's API. The serializers here list all that a rater can learn."""

import math
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView, ListAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.desk.answers import Answer, Outcome, history, rate
from annotation.models import Rater, Rating
from annotation.raters.authorship import recognise
from studies.api.shapes import Label, List

MAX_ANSWERS = 100
MAX_COMMENT_LENGTH = 1000
MAX_REVISION = 2**53 - 1  # The largest integer that JavaScript holds exactly.
UNSURE, UNDO = "unsure", "undo"


class AnswerSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    revision = serializers.IntegerField(
        min_value=1,
        max_value=MAX_REVISION,
        help_text="Higher than in any earlier answer for this item, such as the time in ms.",
    )
    answer = Label(besides=[UNSURE, UNDO])
    flagged = serializers.BooleanField(default=False)
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, default="")
    seconds = serializers.FloatField(min_value=0, max_value=86_400, allow_null=True, default=None)

    def validate_seconds(self, seconds: float | None) -> float | None:
        if seconds is not None and math.isnan(seconds):
            raise serializers.ValidationError("A number is required.")
        return seconds


class AnswersSerializer(serializers.Serializer[Any]):
    answers = List(child=AnswerSerializer(), max_length=MAX_ANSWERS, default=list)

    def validate_answers(self, answers: list[dict[str, Any]]) -> list[Answer]:
        choices = [answer.pop("answer") for answer in answers]
        return [
            Answer(
                label=None if choice in (UNSURE, UNDO) else choice, undo=choice == UNDO, **answer
            )
            for choice, answer in zip(choices, answers, strict=True)
        ]


class ReceiptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    revision = serializers.IntegerField()
    outcome = serializers.ChoiceField(
        [outcome.value for outcome in Outcome],
        help_text="late: saved after the hold had expired, and counted only if a place is left. "
        "superseded: a newer answer stands. unknown: not saved, as no such item was dealt.",
    )


class CardSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    text = serializers.CharField()
    revision = serializers.IntegerField(help_text="An answer needs a higher one.")


class ProgressSerializer(serializers.Serializer[Any]):
    rated = serializers.IntegerField()
    left_at_most = serializers.IntegerField()


class ReplySerializer(serializers.Serializer[Any]):
    receipts = ReceiptSerializer(many=True)
    queue = CardSerializer(many=True)
    progress = ProgressSerializer()


class OwnRatingSerializer(serializers.ModelSerializer[Rating]):
    id = serializers.UUIDField(source="item.token")
    text = serializers.CharField(source="item.text")
    answer = serializers.SerializerMethodField()

    class Meta:
        model = Rating
        fields = ["id", "text", "answer", "revision", "flagged", "comment"]

    def get_answer(self, rating: Rating) -> str:
        return UNSURE if rating.label is None else self.context["scale"].label(rating.label).word


@method_decorator(never_cache, name="dispatch")
class RaterAPIView(GenericAPIView[Rating]):
    """The token in the route keeps a forgotten tab from rating as whoever signed in since."""

    throttle_scope = "rating"
    rater: Rater

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        raters = (
            Rater.objects.of(request.user).select_related("study").defer("study__pack_sections")
        )
        self.rater = get_object_or_404(raters, token=kwargs["rater_token"])

    def get_serializer_context(self) -> dict[str, Any]:
        # The schema is made without a rater.
        scale = {"scale": self.rater.study.scale} if hasattr(self, "rater") else {}
        return {**super().get_serializer_context(), **scale}


class AnswersView(RaterAPIView):
    @extend_schema(request=AnswersSerializer, responses=ReplySerializer, tags=["rating"])
    def post(self, request: Request, rater_token: UUID) -> Response:
        """Store answers, if there are any, and get the items to rate next. Safe to repeat."""
        given = AnswersSerializer(data=request.data, context=self.get_serializer_context())
        given.is_valid(raise_exception=True)
        recognise(self.rater, request._request)
        return Response(ReplySerializer(rate(self.rater, given.validated_data["answers"])).data)


class HistoryPages(PageNumberPagination):
    page_size = 20


@extend_schema(parameters=[OpenApiParameter("search", str)], tags=["rating"])
class HistoryView(RaterAPIView, ListAPIView[Rating]):
    """The rater's own ratings that can be corrected, newest first."""

    serializer_class = OwnRatingSerializer
    pagination_class = HistoryPages
    queryset = Rating.objects.none()

    def get_queryset(self) -> QuerySet[Rating]:
        words = self.request.query_params.get("search", "").replace("\x00", "").strip()[:200]
        return history(self.rater).filter(item__text__icontains=words).order_by("-pk")
