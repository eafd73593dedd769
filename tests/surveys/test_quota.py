from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from surveys.participants.codes import new_code
from surveys.participants.participation import AlreadyTakingPart, NoRoom, join
from surveys.results.quota import fill_of
from surveys.results.review import exclude_sentences
from surveys.setup.configuration import change_survey, create_survey, weigh_prompts
from surveys.tasks.next_task import current_task
from surveys.tasks.submission import save_sentence
from tests.surveys.taking_part import ENDINGS, Visitor, admit, write

pytestmark = pytest.mark.both_databases


def at_once(count, work):
    """Runs `work(number)` in that many threads, each with a database connection of its own."""
    barrier = Barrier(count)

    def run(number):
        try:
            barrier.wait()
            return work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_a_crowd_with_drop_outs_fills_every_cell_exactly(transactional_db, study, wait):
    survey = create_survey(study, quota=60, tasks_per_participant=3)
    weigh_prompts(survey, {survey.prompts.get(kind="free").pk: 0})

    def take_part(drops_out):
        try:
            participant = admit(survey)
        except NoRoom:
            return False
        for ending in ENDINGS[: 1 if drops_out else participant.task_count]:
            write(participant, ending)
        current_task(participant)
        return True

    assert sum(at_once(26, lambda number: take_part(drops_out=number % 2))) == 20
    left = 60 - fill_of(survey).written
    assert left >= 14 and fill_of(survey).room == 0
    wait(minutes=21)
    assert fill_of(survey).room == left
    at_once(12, lambda number: take_part(drops_out=False))
    cells = Counter(survey.sentences.values_list("prompt", "intended"))
    assert len(cells) == 30 and set(cells.values()) == {2}
    assert "keine neuen Teilnehmenden" in Visitor().open(survey.public_path).html


def test_simultaneous_repeats_of_a_request_count_once(transactional_db, survey):
    code = new_code()
    participants = at_once(6, lambda _: admit(survey, code))
    tasks = at_once(6, lambda number: current_task(participants[number]))
    sentences = at_once(6, lambda number: save_sentence(participants[number], 1, ENDINGS[0]))
    assert len(set(participants)) == len(set(tasks)) == len(set(sentences)) == 1
    assert {sentence.participant.written for sentence in sentences} == {1}
    assert survey.participants.get().written == survey.sentences.count() == 1


def test_one_panel_id_from_many_browsers_is_one_participant(transactional_db, survey):
    at_once(6, lambda _: join(survey, new_code(), 1, panel_id="abc"))
    write(admit(survey, panel_id="abc"), ENDINGS[0])
    with pytest.raises(AlreadyTakingPart):
        admit(survey, panel_id="abc")
    assert survey.participants.count() == 1


def test_the_last_participant_gets_what_is_left(survey):
    change_survey(survey, quota=4)
    first, last = Visitor().begin(survey.public_path), Visitor().begin(survey.public_path)
    assert "Satz 1 von 3" in first.html and "Satz 1 von 1" in last.html
    assert "später noch einmal" in Visitor().open(survey.public_path).html


def test_a_late_sentence_is_saved_though_its_place_is_gone(survey, wait):
    change_survey(survey, quota=3)
    late = Visitor().begin(survey.public_path)
    wait(days=1)
    write(admit(survey), *ENDINGS[:3])
    assert "mehreren Sätzen" in late.write("kommt spät. Sehr spät.").html
    assert late.write("kommt spät").url.endswith("/about/")
    assert "Vielen Dank" in late.submit().html
    assert survey.sentences.count() == 4


def test_someone_who_wrote_nothing_gets_in_again_when_there_is_room(survey, wait):
    change_survey(survey, quota=3, completion_code="PAID")
    late = Visitor().begin(survey.public_path)
    wait(days=1)
    sentences = write(admit(survey), *ENDINGS[:3])
    assert "keine neuen Teilnehmenden" in late.open(survey.public_path).html
    assert "PAID" not in late.open(survey.public_path + "about/").html
    exclude_sentences(survey, [sentences[0].pk], "nonsense")
    assert "Satz 1 von 1" in late.open(survey.public_path).html


def test_closing_stops_newcomers_and_lets_those_at_work_finish(survey):
    at_work, reading = Visitor().begin(survey.public_path), Visitor().open(survey.public_path)
    change_survey(survey, is_open=False)
    assert "keine neuen Teilnehmenden" in reading.submit().html
    assert "Vielen Dank" in at_work.write(*ENDINGS[:3]).submit().html
    assert survey.participants.count() == 1
