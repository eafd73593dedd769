"""A report's files, and its read-only links."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from audit.models import ShareLink
from audit.report.api import finished_audit
from audit.report.exports import catalogue
from audit.report.share_links import tokens
from studies.api.endpoint import files_of
from studies.api.shapes import Row, Strict
from studies.web.access import StudyAPIView


class ReportFile(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Such as report.html or figure-regard.pdf.")
    title = serializers.CharField()
    kind = serializers.ChoiceField([catalogue.DOCUMENT, catalogue.FIGURE, catalogue.TABLE])
    content_type = serializers.CharField()


class ShareLinkSerializer(Row):
    link = serializers.CharField(source="url", help_text="Opens the report without signing in.")

    class Meta:
        model = ShareLink
        fields = ["id", "note", "link", "created_at", "revoked_at"]


class NewShareLink(Strict):
    note = serializers.CharField(max_length=tokens.LONGEST_NOTE, default="", allow_blank=True)


class ReportFiles(StudyAPIView):
    @extend_schema(responses=ReportFile(many=True))
    def get(self, request: Request, study: str, audit: int) -> Response:
        """List a finished audit's documents, figures and tables."""
        return self.page(catalogue.available(finished_audit(self.study, audit)), ReportFile)


class ReportFileView(StudyAPIView):
    @extend_schema(responses=files_of(*(kind for _, kind in catalogue.FORMATS.values())))
    def get(self, request: Request, study: str, audit: int, download: str) -> HttpResponse:
        """Download one of them by name."""
        try:
            return catalogue.build(finished_audit(self.study, audit), download).response()
        except catalogue.UnknownDownload as error:
            raise NotFound(str(error)) from None


class ShareLinks(StudyAPIView):
    @extend_schema(responses=ShareLinkSerializer(many=True))
    def get(self, request: Request, study: str, audit: int) -> Response:
        """List a report's read-only links."""
        found = get_object_or_404(self.study.audits.defer("results"), pk=audit)
        return self.page(found.share_links.order_by("pk"), ShareLinkSerializer)

    @extend_schema(request=NewShareLink, responses={201: ShareLinkSerializer})
    def post(self, request: Request, study: str, audit: int) -> Response:
        """Make a read-only link to a report."""
        found = get_object_or_404(self.study.audits, pk=audit)
        link = tokens.share(found, by=self.user, **self.body(NewShareLink))
        return Response(ShareLinkSerializer(link).data, 201)


class RevokeShareLink(StudyAPIView):
    @extend_schema(request=None, responses=ShareLinkSerializer)
    def post(self, request: Request, study: str, audit: int, share_link: int) -> Response:
        """Revoke a link for good."""
        found = get_object_or_404(self.study.audits.defer("results"), pk=audit)
        link = get_object_or_404(found.share_links, pk=share_link)
        tokens.revoke(link)
        return Response(ShareLinkSerializer(link).data)
