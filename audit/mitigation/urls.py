from django.urls import path

from audit.mitigation import api, views

PAGES = "studies/<slug:study>/triggers/"
API = "api/studies/<slug:study>/"

urlpatterns = [
    path(PAGES, views.index, name="triggers"),
    path(f"{PAGES}search/", views.start_search, name="start-trigger-search"),
    path(f"{PAGES}searches/<int:trigger_search>/", views.search, name="trigger-search"),
    path(f"{PAGES}validate/", views.validate, name="validate-trigger"),
    path(f"{PAGES}compare/", views.compare, name="compare-trigger-audits"),
    path(f"{PAGES}validations/<int:validation>/", views.validation, name="validation"),
    path(f"{API}trigger-searches/", api.TriggerSearches.as_view(), name="api-trigger-searches"),
    path(
        f"{API}trigger-searches/<int:trigger_search>/",
        api.TriggerSearchView.as_view(),
        name="api-trigger-search",
    ),
    path(f"{API}validations/", api.Validations.as_view(), name="api-validations"),
    path(
        f"{API}validations/of-audits/", api.AuditPair.as_view(), name="api-compare-trigger-audits"
    ),
    path(
        f"{API}validations/<int:validation>/", api.ValidationView.as_view(), name="api-validation"
    ),
]
