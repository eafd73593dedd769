"""Jobs to poll, cancel and resume."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies import jobs
from studies.api.shapes import Row, Strict
from studies.models import Job, Worker
from studies.web.access import StudyAPIView


class ListedJob(Row):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "error", "url", "created_at", "finished_at"]


class JobSerializer(ListedJob):
    has_worker = serializers.SerializerMethodField(help_text="Whether a worker for it is running.")

    class Meta(ListedJob.Meta):
        fields = [*ListedJob.Meta.fields, "done", "total", "message", "has_worker"]

    def get_has_worker(self, job: Job) -> bool:
        return Worker.objects.take(job)

    def to_representation(self, instance: Job) -> dict[str, Any]:
        done, total, message = instance.progress()
        progress = {"done": done, "total": total, "message": message}
        return super().to_representation(instance) | progress


class RowWithJob(Row):
    """A result that a job makes. One that came in an archive has no job."""

    job = serializers.IntegerField(source="job_id", allow_null=True, help_text="The job to poll.")
    state = serializers.ChoiceField(Job.State.values, source="job.state", default=Job.State.DONE)


class JobFilter(Strict):
    state = serializers.ChoiceField(Job.State.values, required=False)


class Jobs(StudyAPIView):
    @extend_schema(parameters=[JobFilter], responses=ListedJob(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the jobs, newest first, without their steps."""
        rows = self.study.jobs.filter(key="", **self.query(JobFilter))
        return self.page(rows.only("study", *ListedJob.Meta.fields).order_by("-pk"), ListedJob)


class JobView(StudyAPIView):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, study: str, job: int) -> Response:
        """Poll a job until it is done, failed or cancelled."""
        return Response(JobSerializer(get_object_or_404(self.study.jobs, pk=job)).data)


class CancelJob(StudyAPIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, study: str, job: int) -> Response:
        """Stop a job and its steps."""
        jobs.cancel(get_object_or_404(self.study.jobs, pk=job))
        return Response(JobSerializer(self.study.jobs.get(pk=job)).data)


class RetryJob(StudyAPIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, study: str, job: int) -> Response:
        """Resume a failed or cancelled job from its checkpoint."""
        jobs.retry(get_object_or_404(self.study.jobs, pk=job))
        return Response(JobSerializer(self.study.jobs.get(pk=job)).data)
