"""Jobs in the API."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies import jobs
from studies.access import StudyAPIView
from studies.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "done", "total", "message", "error", "url"]
        read_only_fields = fields

    def to_representation(self, instance: Job) -> dict[str, object]:
        done, total, message = instance.progress()
        progress = {"done": done, "total": total, "message": message}
        return super().to_representation(instance) | progress


class JobView(StudyAPIView):
    serializer_class = JobSerializer

    def get(self, request: Request, study: str, job: int) -> Response:
        return Response(JobSerializer(get_object_or_404(self.study.jobs, pk=job)).data)


class JobActionView(StudyAPIView):
    serializer_class = JobSerializer
    action = ""

    @extend_schema(request=None)
    def post(self, request: Request, study: str, job: int) -> Response:
        found = get_object_or_404(self.study.jobs, pk=job)
        {"cancel": jobs.cancel, "retry": jobs.retry}[self.action](found)
        found.refresh_from_db()
        return Response(JobSerializer(found).data)
