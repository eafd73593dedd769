from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from sesame.views import LoginView as LinkLoginView

from regardlab.server import api_docs
from regardlab.server.health import health

admin.site.site_header = admin.site.site_title = "Regardlab admin"
handler404 = "studies.api.errors.not_found"

urlpatterns = [
    path("", include("studies.urls")),
    path("", include("surveys.urls")),
    path("", include("annotation.urls")),
    path("", include("modeling.urls")),
    path("", include("audit.urls")),
    path("", include("regardlab.workspace.urls")),
    path("", include("regardlab.archive.urls")),
    path("sign-in/", LoginView.as_view(), name="login"),
    path("sign-in/link/", LinkLoginView.as_view(), name="login-link"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("health/", health, name="health"),
    path("api/schema/", api_docs.schema, name="schema"),
    path("api/docs/", api_docs.reference, name="api-docs"),
    path("admin/", admin.site.urls),
]
