"""A study's members, and the links by which colleagues join."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from studies.api.shapes import Row, Strict
from studies.members import memberships
from studies.models import RESEARCH_ROLES, MemberInvitation, Membership
from studies.web.access import StudyAPIView


class Member(Row):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class MemberRole(Strict):
    role = serializers.ChoiceField([role.value for role in RESEARCH_ROLES])


class NewMemberInvitation(MemberRole):
    note = serializers.CharField(max_length=200, default="", help_text="Whom it is for.")


class PendingMemberInvitation(Row):
    class Meta:
        model = MemberInvitation
        fields = ["id", "role", "note", "expires_at"]


class MemberLink(PendingMemberInvitation):
    link = serializers.CharField(help_text="It is given only here, and admits one person.")

    class Meta(PendingMemberInvitation.Meta):
        fields = [*PendingMemberInvitation.Meta.fields, "link"]


class Members(StudyAPIView):
    @extend_schema(responses=Member(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the owners and researchers."""
        rows = self.study.memberships.filter(role__in=RESEARCH_ROLES).select_related("user")
        return self.page(rows.order_by("pk"), Member)


class MemberView(StudyAPIView):
    @extend_schema(request=MemberRole, responses=Member)
    def put(self, request: Request, study: str, membership: int) -> Response:
        """Change a member's role. For owners."""
        found = self._managed(membership)
        memberships.change_role(self.study, found.user, **self.body(MemberRole))
        found.refresh_from_db()
        return Response(Member(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, membership: int) -> Response:
        """Remove a member. For owners."""
        memberships.remove_member(self.study, self._managed(membership).user)
        return Response(status=204)

    def _managed(self, membership: int) -> Membership:
        found = get_object_or_404(self.study.memberships, pk=membership, role__in=RESEARCH_ROLES)
        _require_owner(self)
        return found


class MemberInvitations(StudyAPIView):
    @extend_schema(responses=PendingMemberInvitation(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the invitations that can still be accepted."""
        rows = self.study.member_invitations.pending().order_by("pk")
        return self.page(rows, PendingMemberInvitation)

    @extend_schema(request=NewMemberInvitation, responses={201: MemberLink})
    def post(self, request: Request, study: str) -> Response:
        """Make a link with which one colleague joins. For owners."""
        _require_owner(self)
        row, link = memberships.invite_member(
            self.study, self.user, **self.body(NewMemberInvitation)
        )
        return Response(PendingMemberInvitation(row).data | {"link": link}, 201)


class MemberInvitationView(StudyAPIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, member_invitation: int) -> Response:
        """Revoke an invitation. For owners."""
        found = get_object_or_404(self.study.member_invitations, pk=member_invitation)
        _require_owner(self)
        found.delete()
        return Response(status=204)


def _require_owner(view: StudyAPIView) -> None:
    if not memberships.is_owner(view.user, view.study):
        raise PermissionDenied("Only an owner of the study manages its members.")
