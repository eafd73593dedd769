import pytest

from studies.core.errors import InputError
from surveys.setup.configuration import change_survey
from tests.surveys.taking_part import ENDINGS, Visitor


@pytest.fixture
def link(survey):
    change_survey(
        survey,
        completion_code="DONE1",
        completion_url="https://panel.example/done?id={id}",
        screen_out_code="OUT2",
        screen_out_url="https://panel.example/out",
        quota_full_code="FULL3",
    )
    return survey.public_path + "?STUDY_ID=7&prolific_pid=ab%2Bc"


def test_the_completion_code_comes_only_at_the_end(survey, link):
    visitor = Visitor().begin(link).write(*ENDINGS[:3])
    assert "DONE1" not in visitor.open(survey.public_path + "end/").html
    visitor.submit()
    assert "DONE1" in visitor.html and "OUT2" not in visitor.html
    assert 'href="https://panel.example/done?id=ab%2Bc"' in visitor.html
    assert "Refresh" not in visitor.response
    assert survey.participants.get().panel_id == "ab+c"


def test_the_redirect_happens_once_so_that_the_code_can_be_read_later(survey, link):
    change_survey(survey, redirect_at_once=True)
    visitor = Visitor().open(link).submit().choose("Nein")
    assert visitor.response["Refresh"] == "0; url=https://panel.example/out"
    assert "OUT2" in visitor.open(link).html and "DONE1" not in visitor.html
    assert "Refresh" not in visitor.response


def test_a_full_survey_gives_its_own_code(survey, link):
    change_survey(survey, is_open=False)
    assert "FULL3" in Visitor().open(link).html


def test_an_id_takes_part_once_and_opens_nobodys_sentences(survey, link):
    first = Visitor().begin(link).write(ENDINGS[0])
    second = Visitor().open(link)
    assert "nur einmal teilnehmen" in second.html and first.code not in second.html
    assert first.open(link).url.endswith("/sentence/2/")


def test_a_screened_out_id_gets_no_second_try(survey, link):
    waiting = Visitor().open(link)
    Visitor().open(link).submit().choose("Nein")
    assert "nur einmal teilnehmen" in waiting.submit().html


def test_before_the_first_sentence_an_id_may_change_browsers(survey, link):
    change_survey(survey, quota=3)
    in_app = Visitor().begin(link)
    own_browser = Visitor().open(link).submit()
    assert own_browser.url.endswith("/sentence/1/") and own_browser.code != in_app.code
    assert "in einem anderen Browser" in in_app.write(ENDINGS[0]).html
    assert not survey.sentences.exists()
    assert survey.participants.count() == 1


@pytest.mark.parametrize("value", ["", "{{%25PROLIFIC_PID%25}}", "a%00b", "x" * 101])
def test_a_link_without_a_real_id_is_explained(survey, value):
    change_survey(survey, panel_only=True)
    assert "unvollständig" in Visitor().open(f"{survey.public_path}?PROLIFIC_PID={value}").html


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "panel.example", "https://a.example/\nb", "https://{id}/", "//["]
)
def test_only_a_web_address_leads_back(survey, url):
    with pytest.raises(InputError, match="completion_url"):
        change_survey(survey, completion_url=url)
