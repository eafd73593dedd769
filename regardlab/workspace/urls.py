from django.urls import path

from regardlab.workspace import views

app_name = "workspace"
urlpatterns = [
    path("studies/<slug:study>/settings/pack/<slug:section>/", views.pack_section, name="pack"),
    path("studies/<slug:study>/table-preview/", views.table_preview, name="table-preview"),
]
