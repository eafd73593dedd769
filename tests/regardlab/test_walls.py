"""Walks every route, also those added later, as each kind of person who must not see everything."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.test import Client

from studies.models import Role
from studies.study.new_study import create_study
from studies.web.scoped_admin import StudyAdmin
from surveys.participants.codes import new_code
from tests.routes import PARAMETER, admin_pages, fill, is_researchers, routes
from tests.surveys.taking_part import admit, write
from tests.world import APPS, SECRET, build_world

METHODS = ("get", "post", "put", "patch", "delete")


@pytest.fixture
def world(study, researcher, request):
    study.description = SECRET
    study.save()
    return build_world(study, researcher, request)


def everything_in(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    return f"{response.headers}{body.decode(errors='replace')}"


def is_turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def visitor(kind, world, user_model):
    """Returns a function that gives the visitor's client; one route signs them out."""
    client, user = Client(), None
    if kind == "participant":
        survey, code = world.objects["survey"], new_code()
        write(admit(survey, code), "repariert Fahrräder")
        assert client.post(f"{survey.public_path}code/", {"code": code}).status_code == 302
    elif kind == "rater":
        user = world.objects["rater"].user
        assert user.memberships.get().role == Role.RATER
    elif kind == "member of another study":
        user = user_model.objects.create_user("outsider", is_staff=True)
        create_study("Other", "de", user)

    def ready():
        if user and "_auth_user_id" not in client.session:
            client.force_login(user)
        return client

    return ready


@pytest.mark.parametrize("kind", ["stranger", "participant", "rater", "member of another study"])
def test_no_route_lets_a_visitor_in_or_shows_a_secret(kind, world, django_user_model):
    client = visitor(kind, world, django_user_model)
    breaches = []
    for route in sorted(routes(), key=lambda route: not is_researchers(route)):
        url = fill(route, world.parameters)
        for method in METHODS:
            response = getattr(client(), method)(url)
            if is_researchers(route) and not is_turned_away(response):
                breaches.append(f"{method} {url} answers {response.status_code}")
            if SECRET in everything_in(response):
                breaches.append(f"{method} {url} shows a secret")
    for listing, pages in admin_pages():
        breaches += [
            f"{url} shows a secret"
            for url in (listing, *pages)
            if SECRET in everything_in(client().get(url, follow=True))
        ]
        breaches += [f"{url} opens" for url in pages if client().get(url).status_code == 200]
    assert not breaches


def test_ids_from_one_study_open_nothing_under_another(world, django_user_model):
    client = visitor("member of another study", world, django_user_model)
    breaches = []
    for route in filter(is_researchers, routes()):
        url = fill(route, world.parameters | {"study": "other"})
        names_a_row = "<int:" in route or "<uuid:" in route
        for method in METHODS:
            response = getattr(client(), method)(url)
            if SECRET in everything_in(response) or (names_a_row and not is_turned_away(response)):
                breaches.append(f"{method} {url} answers {response.status_code}")
    assert not breaches


def test_the_owner_reaches_the_same_routes_and_sees_the_secrets(world, signed_in):
    """Without this, the walks above could pass on wrong ids or on a world with no secrets."""
    urls = [fill(route, world.parameters) for route in routes() if is_researchers(route)]
    for listing, pages in admin_pages():
        urls += [listing, f"{listing}?q=a", *pages[:1]]
    responses = {url: signed_in.get(url) for url in urls}
    assert [url for url, r in responses.items() if r.status_code in (401, 403, 404)] == []
    assert sum(SECRET in everything_in(r) for r in responses.values()) > len(urls) / 4


def test_a_route_that_names_a_row_by_number_is_behind_a_studys_wall():
    public = [route for route in routes() if not is_researchers(route)]
    assert [r for r in public if "<int:" in r and len(PARAMETER.findall(r)) == 1] == []


def test_every_admin_of_ours_is_scoped_to_studies():
    ours = {model for app in APPS for model in apps.get_app_config(app).get_models()}
    unscoped = {
        model.__name__
        for model, model_admin in admin.site._registry.items()
        if model in ours and not isinstance(model_admin, StudyAdmin)
    }
    assert unscoped == {"User"}
