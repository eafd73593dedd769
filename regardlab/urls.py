from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView
from sesame.views import LoginView as LinkLoginView

from regardlab.health import health

admin.site.site_header = admin.site.site_title = "Regardlab admin"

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
    path("language/", set_language, name="set-language"),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("admin/", admin.site.urls),
]
