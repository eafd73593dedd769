from django.urls import path

from studies import api, views

app_name = "studies"
JOB = "studies/<slug:study>/jobs/<int:job>/"
urlpatterns = [
    path("", views.study_list, name="list"),
    path("studies/<slug:study>/", views.home, name="home"),
    path("studies/<slug:study>/jobs/", views.job_list, name="jobs"),
    path(JOB, views.job_page, name="job"),
    path(f"{JOB}cancel/", views.cancel_job, name="cancel-job"),
    path(f"{JOB}retry/", views.retry_job, name="retry-job"),
    path(f"api/{JOB}", api.JobView.as_view(), name="api-job"),
    path(f"api/{JOB}cancel/", api.JobActionView.as_view(action="cancel"), name="api-cancel-job"),
    path(f"api/{JOB}retry/", api.JobActionView.as_view(action="retry"), name="api-retry-job"),
]
