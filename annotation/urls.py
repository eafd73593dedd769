from django.urls import URLPattern, URLResolver

from annotation import api_urls
from annotation.desk import urls as rating_urls
from annotation.gold import urls as gold_urls

app_name = "annotation"
urlpatterns: list[URLPattern | URLResolver] = [
    *rating_urls.urlpatterns,
    *gold_urls.urlpatterns,
    *api_urls.urlpatterns,
]
