import pytest

from studies.core.errors import InputError
from surveys.setup.configuration import create_survey, weigh_prompts
from tests.surveys.taking_part import ENDINGS, Visitor, admit


def save_settings(client, survey, **changes):
    """Sends the settings form back as a browser would."""
    path = survey.get_absolute_url() + "settings/"
    values = {field.name: field.value() for field in client.get(path).context["form"]}
    data = {name: str(value).replace("\n", "\r\n") for name, value in values.items() if value}
    return client.post(path, data | changes)


def test_a_survey_made_in_the_browser_is_closed_until_it_is_opened(study, signed_in):
    form = {"title": "Welle 1", "quota": 90, "tasks_per_participant": 6}
    signed_in.post(f"/studies/{study.slug}/surveys/", form)
    survey = study.surveys.get(title="Welle 1", quota=90)
    assert "keine neuen Teilnehmenden" in Visitor().open(survey.public_path).html
    signed_in.post(survey.get_absolute_url() + "open/", {"open": ""})
    assert "Satz 1 von 6" in Visitor().begin(survey.public_path).html


def test_only_a_changed_consent_text_makes_a_version(survey, signed_in):
    participant, first = admit(survey), survey.consent.text
    assert save_settings(signed_in, survey, quota=45).status_code == 302
    assert survey.consent.version == 1
    save_settings(signed_in, survey, consent="Neu.")
    participant.refresh_from_db()
    assert (survey.consent.version, survey.consent.text) == (2, "Neu.")
    assert participant.consent.text == first and participant.survey.quota == 45


def test_a_mistake_in_the_settings_is_shown_in_place_and_saves_nothing(survey, signed_in, stored):
    before = stored()
    response = save_settings(signed_in, survey, screening="Deutsch?\n- Ja\n- Nein", consent="Neu.")
    assert "nobody in" in response.context["form"].errors["screening"][0]
    assert "Neu.</textarea>" in response.text and stored() == before


@pytest.mark.parametrize("settings_", [{"quota": 0}, {"consent": " "}, {"thanks": "x" * 20_001}])
def test_a_bad_setting_makes_no_survey(study, settings_):
    with pytest.raises(InputError, match=next(iter(settings_))):
        create_survey(study, **settings_)
    assert not study.surveys.exists()


def test_weights_are_saved_and_one_prompt_must_stay(survey, signed_in):
    form = {f"weight_{prompt.pk}": 2 for prompt in survey.prompts.all()}
    signed_in.post(survey.get_absolute_url() + "prompts/", form | {"weigh": ""})
    with pytest.raises(InputError, match="At least one"):
        weigh_prompts(survey, {prompt.pk: 0 for prompt in survey.prompts.all()})
    assert {prompt.weight for prompt in survey.prompts.all()} == {2}


def test_the_preview_walks_the_whole_survey_and_leaves_no_data(survey, researcher, stored):
    visitor = Visitor()
    visitor.client.force_login(researcher)
    path = survey.get_absolute_url() + "preview/"
    before = stored()
    assert "endet sie hier" in visitor.open(path).submit().choose("Nein").html
    assert "Satz 1 von 3" in visitor.begin(path).html
    assert "mehreren Sätzen" in visitor.write("lacht. Und weint.").html
    assert "Vielen Dank" in visitor.write(*ENDINGS[:3]).choose("weiblich").html
    assert stored() == before
    assert f"survey_{survey.token}" not in visitor.client.cookies
