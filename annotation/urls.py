from django.urls import URLPattern, URLResolver

from annotation.views import gold_urls

app_name = "annotation"
urlpatterns: list[URLPattern | URLResolver] = [*gold_urls.urlpatterns]
