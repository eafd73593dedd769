from django.urls import URLPattern, URLResolver, path

from audit.views import reports, sentences, starting

app_name = "audit"
AUDITS = "studies/<slug:study>/audits/"
AUDIT = f"{AUDITS}<int:audit>/"
urlpatterns: list[URLPattern | URLResolver] = [
    path(AUDITS, reports.audit_list, name="list"),
    path(f"{AUDITS}new/", starting.start, name="start"),
    path(f"{AUDITS}upload/", starting.upload, name="upload"),
    path(f"{AUDITS}side-by-side/", reports.side_by_side, name="side-by-side"),
    path(AUDIT, reports.report, name="report"),
    path(f"{AUDIT}again/", starting.again, name="again"),
    path(f"{AUDIT}sentences/", sentences.sentences, name="sentences"),
    path(f"{AUDIT}sentences.csv", sentences.download, name="download"),
]
