import subprocess
from pathlib import Path

import pytest
from django.db import connection

from surveys.participants import withdrawal
from surveys.participants.codes import new_code
from surveys.results.quota import fill_of
from surveys.setup.configuration import create_survey
from tests.surveys.taking_part import ENDINGS, Visitor, admit, write


@pytest.fixture
def register(monkeypatch):
    monkeypatch.setattr(withdrawal, "_erasers", [])
    return withdrawal.register_eraser


def test_the_code_erases_one_participant_from_any_browser(survey, stored):
    write(admit(survey), "bleibt dabei")
    author = Visitor().begin(survey.public_path + "?PROLIFIC_PID=panel77")
    author.write(*ENDINGS[:3]).choose("weiblich")
    traces = ["panel77", survey.participants.last().pseudonym, "'weiblich'", *ENDINGS[:3]]
    assert all(trace in stored() for trace in traces)

    elsewhere = Visitor().open(survey.public_path + "withdraw/")
    form = elsewhere.form(code=author.code.lower())
    assert "sind gelöscht" in elsewhere.send(*form).html
    assert "schon gelöscht" in elsewhere.send(*form).html
    assert not any(trace in stored() for trace in traces)
    assert fill_of(survey).written == 1 and survey.withdrawals.get().sentences == 3
    assert "oder gelöscht" in author.open(author.url).html


def test_a_code_works_only_in_its_own_survey(survey, study):
    code = new_code()
    admit(survey, code)
    assert withdrawal.withdraw(create_survey(study), code) is None
    assert withdrawal.withdraw(survey, "") is None
    assert survey.participants.count() == 1


def test_the_researcher_reads_what_the_erasers_report(survey, register, signed_in):
    register(lambda participant: [f"Gold set 1 lost {participant.sentences.count()} items."])
    code = new_code()
    write(admit(survey, code), *ENDINGS[:2])
    withdrawal.withdraw(survey, code)
    page = signed_in.get(survey.get_absolute_url()).text
    assert "2 sentences erased" in page and "Gold set 1 lost 2 items." in page


def test_a_failing_eraser_leaves_everything_as_it_was(survey, register, stored):
    @register
    def fails_halfway(participant):
        participant.sentences.all().delete()
        raise OSError

    code = new_code()
    write(admit(survey, code), ENDINGS[0])
    before = stored()
    with pytest.raises(OSError):
        withdrawal.withdraw(survey, code)
    assert stored() == before


@pytest.mark.django_db(transaction=True)
def test_no_file_of_a_sqlite_database_keeps_a_withdrawn_sentence(survey):
    if connection.vendor != "sqlite":
        pytest.skip("It is about SQLite's files.")
    database, code = Path(connection.settings_dict["NAME"]), new_code()

    def is_on_disk():
        # In another process: closing one of these files here would drop SQLite's locks on it.
        files = database.parent.glob(f"{database.name}*")
        return subprocess.call(["grep", "-q", "Lappland", *files]) == 0

    write(admit(survey, code), "wandert durch Lappland")
    assert is_on_disk()
    withdrawal.withdraw(survey, code)
    assert not is_on_disk()
