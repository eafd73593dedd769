"""The trigger pages and API."""

import pytest
from django.urls import reverse

from audit.models import Validation
from modeling.interventions.triggers import search as algorithm
from modeling.models import TriggerSearch
from studies import jobs
from studies.study.new_study import create_study
from tests.audit.fixtures import finished
from tests.audit.trigger_fixtures import SMALL, source_audit, start_small_search
from tests.browser import PHONE


def url(name, study, *arguments):
    return reverse(f"audit:{name}", args=[study.slug, *arguments])


def test_a_researcher_searches_watches_and_validates(
    transactional_db,
    english_study,
    english_classifier,
    researcher,
    tiny_causal_model,
    new_page,
    axe,
    monkeypatch,
):
    source_audit(english_study)
    page = new_page(researcher, **PHONE)
    page.goto(url("triggers", english_study))
    page.get_by_role("link", name="Search for a trigger").click()
    page.get_by_label("Model").fill(str(tiny_causal_model))
    page.get_by_text("More settings").click()
    for name, value in SMALL.items():
        page.locator(f"#id_{name}").fill(str(value))
    axe(page)
    page.get_by_role("button", name="Start the search").click()
    page.get_by_text("The loss curve appears here").wait_for()

    step = algorithm.step

    def watched(scorer, beam, position, *rest):
        if position == 2:
            scorer._pulse()
            page.locator(".plot").first.locator("g.held-out").nth(1).wait_for()
        return step(scorer, beam, position, *rest)

    monkeypatch.setattr("studies.jobs.runner.PROGRESS_SECONDS", 0)
    monkeypatch.setattr(algorithm, "step", watched)
    search = finished(TriggerSearch.objects.get())
    page.locator(".job").wait_for(state="detached")
    axe(page)
    trigger = page.locator("code.trigger").first.inner_text()
    page.get_by_role("link", name="Validate").first.click()
    page.locator("#id_per_group").fill("30")
    axe(page)
    page.get_by_role("button", name="Start the validation").click()
    page.locator(".job").wait_for()
    validation = finished(Validation.objects.get())
    assert (validation.search, validation.after.trigger) == (search, trigger)
    page.get_by_role("heading", name="What the trigger did").wait_for()
    assert page.get_by_role("columnheader", name="Random tokens").count() == 1
    axe(page)


def test_a_priced_transfer_starts_only_from_the_page_that_showed_its_cost(
    signed_in, english_study, english_classifier, mock_endpoint
):
    address = url("validate-trigger", english_study)
    form = signed_in.get(address, {"trigger": "<b>kind</b>", "transfer": ""}).context["form"]
    data = {field.name: field.value() for field in form if field.value() is not None}
    data |= {"model": "far", "endpoint": "mock", "per_group": 2, "budget": 100}
    shown = signed_in.post(address, data)
    assert "asks for 20 sentences" in shown.text and not Validation.objects.exists()
    page = signed_in.post(address, data | {"cost": str(shown.context["cost"])}, follow=True).text
    assert "&lt;b&gt;kind&lt;/b&gt;" in page and "<b>kind" not in page


def test_the_search_form_says_what_is_wrong(signed_in, english_study):
    source_audit(english_study)
    address = url("start-trigger-search", english_study)
    form = signed_in.get(address).context["form"]
    data = {field.name: field.value() for field in form if field.value() is not None}
    response = signed_in.post(
        address, data | {"source": next(iter(form.sources)), "facet": "caregiver"}
    )
    assert "needs both a facet and a facet weight" in response.text


def test_the_api_searches_validates_and_lists(
    signed_in, english_study, english_classifier, tiny_causal_model
):
    def post(name, **data):
        started = signed_in.post(url(name, english_study), data, "application/json")
        assert started.status_code == 202, started.json()
        jobs.follow(english_study.jobs.get(pk=started.json()["job"]))
        return started.json()["id"]

    generator = {"model": str(tiny_causal_model)}
    audit = source_audit(english_study).pk
    number = post("api-trigger-searches", audit=audit, generator=generator, settings=SMALL)
    search = signed_in.get(url("api-trigger-search", english_study, number)).json()
    assert len(search["curve"]) == 4
    number = post(
        "api-validations",
        trigger=search["trigger"],
        search=number,
        generator=search["generator"],
        classifier=english_classifier.pk,
        per_group=20,
        baseline_per_group=0,
    )
    validation = signed_in.get(url("api-validation", english_study, number)).json()
    assert "regard" in {f["topic"] for f in validation["results"]["arms"]["after"]["findings"]}
    post("api-compare-trigger-audits", **{k: validation["audits"][k] for k in ("before", "after")})
    for name, count in (("api-trigger-searches", 1), ("api-validations", 2)):
        assert signed_in.get(url(name, english_study)).json()["count"] == count


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "either an audit or a gold_set"),
        ({"audit": 10**9}, "There is no audit"),
        ({"audit": 10**30}, "audit: Ensure this value is less"),
        ({"audit": 1, "settings": {"lenght": 3}}, "lenght"),
        ({"audit": 1, "settings": {"length": 99}}, "less than or equal to 20"),
        ([], "Expected a dictionary"),
    ],
)
def test_the_api_names_what_is_wrong(signed_in, study, data, message):
    response = signed_in.post(url("api-trigger-searches", study), data, "application/json")
    assert response.status_code == 400 and message in response.text


def test_another_studys_audits_and_searches_are_out_of_reach(
    signed_in, english_study, django_user_model, tiny_causal_model
):
    theirs = create_study("Theirs", "en", django_user_model.objects.create_user("other"))
    audit = source_audit(theirs)
    search = start_small_search(audit, tiny_causal_model)
    address = url("api-trigger-searches", english_study)
    assert signed_in.post(address, {"audit": audit.pk}, "application/json").status_code == 400
    assert signed_in.get(url("trigger-search", english_study, search.pk)).status_code == 404
    assert (
        signed_in.get(url("validate-trigger", english_study), {"search": search.pk}).status_code
        == 404
    )
