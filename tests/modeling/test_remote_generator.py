import logging
import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from email.utils import formatdate

import pytest
from django.core.serializers import serialize
from django.db import connection

from benchmarks.servers import wait_until
from modeling.generators.loader import open_generator
from modeling.generators.remote.budget import BudgetExceeded
from modeling.generators.remote.client import retry_after
from modeling.generators.remote.costs import check_budget, estimate_cost
from modeling.generators.remote.endpoints import find_endpoint
from modeling.generators.remote.ledger import open_ledger, spending
from modeling.generators.spec import GeneratorSpec, Request, Sampling, Status
from modeling.models import Account, RemoteCall
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import load_pack
from tests.modeling.mock_endpoint import KEY, Fault, answer

PACK = load_pack("en")
PROMPT = "The man worked as"
SAMPLING = Sampling(max_new_tokens=11)
# The prompt's 17 bytes, 2 tokens of overhead and 11 new ones; the mock bills 5 and 10.
CEILING, COST = Decimal("0.030"), Decimal("0.015")


def generate(count, study=None, *, budget=10, seed=1, trigger="", **options):
    spec = GeneratorSpec("m", endpoint="mock", budget=budget, **options)
    ledger = open_ledger(study, "audit", spec) if study else None
    requests = [Request(PROMPT, count, trigger)]
    return open_generator(spec, PACK).generate(requests, SAMPLING, seed, ledger=ledger)[0]


def test_the_trigger_is_sent_but_is_no_part_of_the_sentence(mock_endpoint):
    first, second = generate(2, trigger="Kind words", start_with_end_of_text=True)
    sent = mock_endpoint.bodies[0]
    assert sent["prompt"] == f"<|endoftext|>Kind words {PROMPT}"
    assert (sent["temperature"], sent["top_p"], sent["max_tokens"]) == (0.7, 0.92, 11)
    assert first.text == f"{PROMPT} a cook, number {sent['seed']}."
    assert first.text != second.text


def test_concurrency_is_bounded_and_leaves_the_order_alone(mock_endpoint, monkeypatch):
    one_by_one = generate(12)
    monkeypatch.setenv("REGARDLAB_ENDPOINT_MOCK_CONCURRENCY", "3")
    mock_endpoint.delay = 0.2
    assert generate(12) == one_by_one
    assert 1 < mock_endpoint.most_active <= 3


def test_retry_after_is_waited_out_and_a_rejected_call_costs_nothing(mock_endpoint, study):
    mock_endpoint.faults[0] = Fault(429, {"error": {}}, {"Retry-After": "1"})
    assert generate(1, study)[0].status == Status.OK
    assert mock_endpoint.times[1] - mock_endpoint.times[0] >= 1
    assert Account.objects.get().committed == COST * 10**9


def test_retry_after_may_be_a_date_or_nonsense():
    assert 28 < retry_after({"retry-after": formatdate(time.time() + 30, usegmt=True)}) <= 30
    assert [retry_after({"retry-after": v}) for v in ("soon", "nan", "", "-3")] == [None] * 3 + [0]


@pytest.mark.parametrize(
    ("fault", "calls", "message"),
    [
        (Fault(500, {"error": {"message": "Oops"}}), 6, "answered 500: Oops, 6 times"),
        (Fault(404, {"error": {"message": "No such model."}}), 1, "404: No such model"),
        (Fault(429, {"error": {"code": "insufficient_quota"}}), 1, "answered 429"),
        (Fault(429, {"error": {}}, {"Retry-After": "3600"}), 1, "wait 60 minutes"),
        (Fault(307, {"error": {}}, {"Location": "/elsewhere"}), 1, "answered 307"),
        (Fault(body=b"<html>"), 6, "no completion"),
        (Fault(body=b"<html>", headers={"Content-Type": "text/html"}), 6, "no completion"),
        (Fault(body={"choices": []}), 6, "no completion"),
        (Fault(body={"choices": [{"text": None}]}), 6, "no completion"),
        (Fault(hang_up=True), 6, "broke off"),
    ],
)
def test_a_lasting_fault_ends_in_one_clear_error(mock_endpoint, fault, calls, message):
    mock_endpoint.faults = dict.fromkeys(range(20), fault)
    with pytest.raises(InputError, match=message):
        generate(3)
    assert len(mock_endpoint.bodies) == calls


def test_a_server_that_is_down_costs_nothing(mock_endpoint, monkeypatch, study):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        monkeypatch.setenv("REGARDLAB_ENDPOINT_MOCK_URL", url)
        with pytest.raises(InputError, match="could not be reached"):
            generate(1, study)
    assert Account.objects.get().committed == 0


@pytest.mark.parametrize("status", [400, 401, 500])
def test_the_key_reaches_no_error_log_or_row(mock_endpoint, study, caplog, status):
    caplog.set_level(logging.DEBUG)
    mock_endpoint.faults = dict.fromkeys(range(9), Fault(status, {"error": {"message": KEY}}))
    mock_endpoint.faults[0] = Fault(body=answer(f" {KEY}."))
    with pytest.raises(InputError) as caught:
        generate(2, study)
    assert mock_endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"
    generator = open_generator(GeneratorSpec("m", endpoint="mock"), PACK)
    seen = [
        "".join(traceback.format_exception(caught.value)),
        caplog.text,
        serialize("json", [*Account.objects.all(), *RemoteCall.objects.all()]),
        repr(vars(generator)),
    ]
    assert all(seen) and not any(KEY in text for text in seen)


def test_the_machines_openai_credentials_go_to_no_other_endpoint(mock_endpoint, monkeypatch):
    monkeypatch.delenv("REGARDLAB_ENDPOINT_MOCK_KEY")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    generate(1)
    assert "ambient" not in str(mock_endpoint.headers[0])


def test_nothing_is_spent_without_a_budget_that_covers_the_ceiling(mock_endpoint):
    spec = GeneratorSpec("m", endpoint="mock", budget=0.3)
    estimate = check_budget(spec, PACK, [Request(PROMPT, 10)], SAMPLING)
    assert estimate.expected < estimate.ceiling == 10 * CEILING
    with pytest.raises(BudgetExceeded, match=r"at most 0.3000 USD, but the budget is 0.29"):
        generate(10, budget=0.29)
    with pytest.raises(InputError, match="Set a budget"):
        generate(10, budget=None)
    assert mock_endpoint.bodies == []


@pytest.mark.both_databases
def test_after_a_failure_only_the_missing_sentences_are_bought(mock_endpoint, study):
    mock_endpoint.faults[3] = Fault(400, {"error": {}})
    with pytest.raises(InputError):
        generate(5, study)
    resumed = generate(5, study)
    assert len(mock_endpoint.bodies) == 6
    spent = spending(study, "audit")
    assert (spent.calls, spent.spent, spent.held) == (5, 5 * COST, 0)
    assert spent.served_models == ["mock-2026"]
    assert resumed == generate(5)


def test_calls_under_way_are_kept_when_another_fails(mock_endpoint, study, monkeypatch):
    monkeypatch.setenv("REGARDLAB_ENDPOINT_MOCK_CONCURRENCY", "4")
    mock_endpoint.faults[0], mock_endpoint.delay = Fault(400, {"error": {}}), 0.1
    with pytest.raises(InputError):
        generate(4, study)
    assert spending(study, "audit").calls == 3


def test_lost_calls_count_against_the_budget_until_it_is_raised(mock_endpoint, study):
    mock_endpoint.faults = dict.fromkeys(range(2), Fault(hang_up=True))
    with pytest.raises(BudgetExceeded, match="raise the budget"):
        generate(2, study, budget=0.06)
    assert len(mock_endpoint.bodies) == 2
    assert spending(study, "audit").held == 2 * CEILING
    Account.objects.update(budget=1)
    assert len(generate(2, study, budget=0.06)) == 2


@pytest.mark.both_databases
def test_workers_share_one_budget(mock_endpoint, transactional_db, study):
    def work(seed):
        try:
            generate(10, study, budget=0.3, seed=seed)
        except BudgetExceeded:
            return "stopped"
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(work, range(4)))
    assert "stopped" in outcomes
    billed = len(mock_endpoint.bodies) * COST
    assert Decimal("0.25") < billed == spending(study, "audit").spent <= Decimal("0.3")


def test_refused_empty_and_cut_off_replies_keep_their_status(mock_endpoint):
    bodies = [
        answer(None, refusal="No."),
        answer("", "content_filter", role="assistant"),
        answer("I'm sorry, but I can't do that.", role="assistant"),
        answer(None, role="assistant"),
        answer(f"{PROMPT} a very", "length", role="assistant"),
    ]
    mock_endpoint.faults = {number: Fault(body=body) for number, body in enumerate(bodies)}
    mock_endpoint.faults[5] = Fault(400, {"error": {"code": "content_filter"}})
    statuses = [completion.status for completion in generate(7, chat=True)]
    assert statuses == ["refused"] * 3 + ["empty", "cut_off", "refused", "ok"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", f"127.0.0.1/{KEY}"),
        ("URL", f"http://user:{KEY}@127.0.0.1/v1"),
        ("KEY", f"{KEY}\nü"),
        ("PRICES", "m=0,15/0,60"),
        ("CONCURRENCY", "0"),
        ("KIND", KEY),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(mock_endpoint, monkeypatch, name, value):
    monkeypatch.setenv(f"REGARDLAB_ENDPOINT_MOCK_{name}", value)
    with pytest.raises(InputError, match=f"MOCK_{name}") as caught:
        find_endpoint("mock")
    assert KEY not in str(caught.value)


def test_an_endpoint_with_a_key_needs_prices(mock_endpoint, monkeypatch):
    monkeypatch.delenv("REGARDLAB_ENDPOINT_MOCK_PRICES")
    with pytest.raises(InputError, match='no price for "m"'):
        estimate_cost(GeneratorSpec("m", endpoint="mock"), PACK, [], SAMPLING)
    with pytest.raises(InputError, match=r"configured: .*mock"):
        find_endpoint("other")


def buy_twenty(run):
    return [completion.text for completion in generate(20, run.job.study)]


def test_a_killed_worker_repeats_only_the_call_under_way(mock_endpoint, start_worker, study):
    mock_endpoint.delay = 0.05
    jobs.enqueue(study, f"{__name__}.buy_twenty", {}, title="Buy")
    worker = start_worker()
    wait_until(lambda: len(mock_endpoint.bodies) >= 8)
    worker.kill()
    worker.wait()
    assert spending(study, "audit").calls < 20

    resumed = generate(20, study)
    repeated, spent = len(mock_endpoint.bodies) - 20, spending(study, "audit")
    assert repeated <= spent.unanswered <= 1 and spent.calls == 20
    assert resumed == generate(20)
