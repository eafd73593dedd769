"""Replies get lost, and databases go away."""

from copy import deepcopy

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from surveys.setup.configuration import change_survey
from tests.surveys.taking_part import ENDINGS, Visitor

LINKS = pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=abc"])


def lose_the_reply(visitor, path, data):
    cookies = deepcopy(visitor.client.cookies)
    assert visitor.client.post(path, data).status_code == 302
    visitor.client.cookies = cookies


def steps(survey):
    return [
        {},
        {survey.screening_questions[0].key: "Ja"},
        {},
        *({"ending": e} for e in ENDINGS[:3]),
        {},
    ]


@LINKS
@pytest.mark.parametrize("retry", ["send again", "reload", "open the link again"])
def test_with_every_reply_lost_the_last_place_still_leads_to_the_code(survey, query, retry):
    change_survey(survey, quota=3, completion_code="DONE1")
    link = survey.public_path + query
    visitor = Visitor().open(link)
    for fields in steps(survey):
        path, data = visitor.form(**fields)
        lose_the_reply(visitor, path, data)
        if retry == "send again":
            visitor.send(path, data)
        elif retry == "open the link again":
            visitor.open(link)
        elif visitor.open(path).url == path:  # A page that can be gone back to.
            visitor.submit(**fields)
    assert "DONE1" in visitor.html
    assert survey.participants.get().panel_id == query.partition("=")[2]
    assert [sentence.ending for sentence in survey.sentences.order_by("pk")] == ENDINGS[:3]


@LINKS
def test_consent_in_two_tabs_makes_one_participant(survey, query):
    visitor = Visitor()
    first, second = (visitor.open(survey.public_path + query).form() for _ in range(2))
    lose_the_reply(visitor, *first)
    assert visitor.send(*second).url.endswith("/screening/")
    assert survey.participants.count() == 1


def test_the_next_person_at_a_computer_does_not_inherit_a_lost_consent(survey):
    visitor = Visitor().open(survey.public_path + "?PROLIFIC_PID=first")
    lose_the_reply(visitor, *visitor.form())
    visitor.begin(survey.public_path + "?PROLIFIC_PID=second").write(ENDINGS[0])
    assert dict(survey.participants.values_list("panel_id", "written")) == {"first": 0, "second": 1}


def test_a_sentence_that_met_a_full_disk_is_saved_by_a_reload(survey):
    def disk_is_full(execute, sql, *arguments):
        if sql.startswith('INSERT INTO "surveys_task"'):  # The last write of the transaction.
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    visitor = Visitor().begin(survey.public_path)
    form = visitor.form(ending=ENDINGS[0])
    with connection.execute_wrapper(disk_is_full):
        assert visitor.client.post(*form).status_code == 503
    assert not survey.sentences.exists()
    assert visitor.send(*form).url.endswith("/sentence/2/")
    assert survey.sentences.get().ending == ENDINGS[0]


def test_each_answer_takes_one_transaction_and_each_page_none(survey):
    def transactions(method, *request):
        with CaptureQueriesContext(connection) as queries:
            response = getattr(visitor.client, method)(*request)
        return response, sum(query["sql"].startswith("SAVEPOINT") for query in queries)

    visitor = Visitor().open(survey.public_path)
    for fields in steps(survey):
        reply, count = transactions("post", *visitor.form(**fields))
        assert (count, transactions("get", reply.url)[1]) == (1, 0), reply.url
        visitor.open(reply.url)


def test_looking_at_a_page_keeps_the_places(survey, wait):
    visitor = Visitor().begin(survey.public_path)
    wait(minutes=15)
    visitor.open(visitor.url)
    wait(minutes=15)
    assert survey.participants.holding().exists()
