from django.urls import URLPattern, URLResolver

from annotation.api import urls as api_urls
from annotation.views import gold_urls, rating_urls

app_name = "annotation"
urlpatterns: list[URLPattern | URLResolver] = [
    *rating_urls.urlpatterns,
    *gold_urls.urlpatterns,
    *api_urls.urlpatterns,
]
