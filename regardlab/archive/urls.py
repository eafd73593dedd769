from django.urls import path

from regardlab.archive import api, views

app_name = "archive"
STUDY = "studies/<slug:study>/"
EXPORT = f"{STUDY}archives/<int:export>/"
urlpatterns = [
    path("import-study/", views.import_page, name="import"),
    path(f"{STUDY}settings/archive/", views.page, name="page"),
    path(f"{EXPORT}download/", views.download, name="download"),
    path(f"{EXPORT}delete/", views.delete, name="delete"),
    path("api/import-study/", api.Import.as_view(), name="api-import"),
    path(f"api/{STUDY}import/", api.StudyArrival.as_view(), name="api-arrival"),
    path(f"api/{STUDY}archives/", api.Exports.as_view(), name="api-exports"),
    path(f"api/{EXPORT}", api.OneExport.as_view(), name="api-export"),
    path(f"api/{EXPORT}download/", api.Download.as_view(), name="api-download"),
]
