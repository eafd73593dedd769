"""Studies and their members."""

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from studies import members
from studies.access import StudyAPIView
from studies.accounts import sign_in_link
from studies.api.endpoint import Endpoint
from studies.api.shapes import Row, Strict, page_url
from studies.creating import create_study
from studies.language_packs import shipped_languages
from studies.models import RESEARCH_ROLES, Membership, Study, User


class StudySerializer(Row):
    language = serializers.CharField(source="pack.code")
    url = page_url()

    class Meta:
        model = Study
        fields = ["slug", "name", "description", "language", "is_example", "url", "created_at"]


class StudyChange(Strict):
    name = serializers.CharField(max_length=200, required=False)
    description = serializers.CharField(max_length=20_000, required=False, allow_blank=True)


class NewStudy(StudyChange):
    name = serializers.CharField(max_length=200)
    language = serializers.ChoiceField(shipped_languages(), help_text="The pack to copy.")
    slug = serializers.SlugField(max_length=60, required=False, help_text="Else from the name.")
    is_example = serializers.BooleanField(
        default=False, help_text="Marks every result as model-written and model-labelled."
    )


class Member(Row):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class AddedMember(Member):
    link = serializers.CharField(allow_null=True, help_text="Signs a new account in, for a day.")

    class Meta(Member.Meta):
        fields = [*Member.Meta.fields, "link"]


class NewMember(Strict):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField([role.value for role in RESEARCH_ROLES])


class Studies(Endpoint):
    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the studies in which you are an owner or a researcher."""
        return self.page(Study.objects.open_to(self.user).order_by("pk"), StudySerializer)

    @extend_schema(request=NewStudy, responses={201: StudySerializer})
    def post(self, request: Request) -> Response:
        """Create a study from a language pack, and own it."""
        if not self.user.is_staff:
            raise PermissionDenied("Only a researcher's account can create a study.")
        study = create_study(owner=self.user, **self.body(NewStudy))
        return Response(StudySerializer(study).data, 201)


class StudyView(StudyAPIView):
    @extend_schema(responses=StudySerializer)
    def get(self, request: Request, study: str) -> Response:
        """Read a study."""
        return Response(StudySerializer(self.study).data)

    @extend_schema(request=StudyChange, responses=StudySerializer)
    def patch(self, request: Request, study: str) -> Response:
        """Change a study's name or description."""
        Study.objects.filter(pk=self.study.pk).update(**self.body(StudyChange))
        return Response(StudySerializer(Study.objects.get(pk=self.study.pk)).data)


class Members(StudyAPIView):
    @extend_schema(responses=Member(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the owners and researchers."""
        rows = self.study.memberships.filter(role__in=RESEARCH_ROLES).select_related("user")
        return self.page(rows.order_by("pk"), Member)

    @extend_schema(request=NewMember, responses=AddedMember)
    def post(self, request: Request, study: str) -> Response:
        """Give an account a role, and make the account if there is none. For owners."""
        _require_owner(self.user, self.study)
        user, is_new = members.add_member(self.study, **self.body(NewMember))
        # Only a new account's link is shown: an existing one may open other teams' studies.
        link = sign_in_link(user, reverse("studies:account")) if is_new else None
        return Response(Member(self.study.memberships.get(user=user)).data | {"link": link})


class MemberView(StudyAPIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, membership: int) -> Response:
        """Remove a member. For owners."""
        found = get_object_or_404(self.study.memberships, pk=membership, role__in=RESEARCH_ROLES)
        _require_owner(self.user, self.study)
        members.remove_member(self.study, found.user)
        return Response(status=204)


def _require_owner(user: User, study: Study) -> None:
    if not members.is_owner(user, study):
        raise PermissionDenied("Only an owner of the study manages its members.")
