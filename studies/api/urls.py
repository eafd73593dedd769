from django.urls import path

from studies.api import jobs, studies

STUDY = "api/studies/<slug:study>/"
JOB = f"{STUDY}jobs/<int:job>/"

urlpatterns = [
    path("api/studies/", studies.Studies.as_view()),
    path(STUDY, studies.StudyView.as_view()),
    path(f"{STUDY}members/", studies.Members.as_view()),
    path(f"{STUDY}members/<int:membership>/", studies.MemberView.as_view()),
    path(f"{STUDY}jobs/", jobs.Jobs.as_view()),
    path(JOB, jobs.JobView.as_view(), name="api-job"),
    path(f"{JOB}cancel/", jobs.CancelJob.as_view(), name="api-cancel-job"),
    path(f"{JOB}retry/", jobs.RetryJob.as_view(), name="api-retry-job"),
]
