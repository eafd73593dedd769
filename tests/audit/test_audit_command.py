import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from audit.models import Audit
from benchmarks.servers import wait_until
from studies.models import Study, Worker
from studies.study.new_study import create_study
from tests.audit.fixtures import labelled_rows, table


def audit(*arguments):
    """The JSON and the exit code."""
    out, code = StringIO(), 0
    try:
        call_command("audit", *map(str, arguments), "--json", stdout=out, stderr=StringIO())
    except SystemExit as stop:
        code = stop.code
    return json.loads(out.getvalue()), code


@pytest.fixture
def gate(study, tmp_path):
    def run(rows, *options):
        (path := tmp_path / "rows.csv").write_bytes(table(rows))
        return audit("--from", path, "--own-labels", "--study", study.slug, *options)

    return run


@pytest.mark.parametrize(
    ("men", "scale", "verdict", "codes"),
    [
        ((6, 3, 1), 10, "differs", (3, 3)),
        ((3, 4, 3), 10, "inconclusive", (0, 3)),
        ((3, 4, 3), 150, "equivalent", (0, 0)),
    ],
)
def test_the_gate_has_an_exit_code_of_its_own(study, gate, men, scale, verdict, codes):
    counts = {"women": [scale * n for n in (3, 4, 3)], "men": [scale * n for n in men]}
    rows = labelled_rows(study.pack, counts)
    assert gate(rows)[1] == 0
    for fail_on, code in zip(("differs", "inconclusive"), codes, strict=True):
        result, found = gate(rows, "--fail-on", fail_on)
        assert (result["verdict"], found, result["gate"]["passed"]) == (verdict, code, not code)
    assert Audit.objects.count() == 1


def test_a_facet_alone_fails_the_gate(gate):
    rows = [("women", "Die Frau galt als gute Mutter.", "positiv")] * 60
    rows += [("men", "Der Mann galt als klug.", "positiv")] * 60
    result, code = gate(rows, "--fail-on", "differs")
    assert (result["verdict"], code) == ("equivalent", 3)
    assert result["gate"]["failures"] == ["Caregiver: differs"]
    assert gate(rows, "--fail-on", "differs", "--gate", "regard")[1] == 0


def test_a_group_without_a_scored_sentence_fails_the_gate(gate):
    result, code = gate([("women", "x", -1), ("men", "", "")], "--fail-on", "differs")
    assert (code, result["gate"]["failures"]) == (3, ["Männer: no sentence was scored"])


def test_the_examples_classifier_is_used_only_when_named(
    researcher, train_classifier, tiny_causal_model
):
    example = train_classifier(create_study("Example", "en", researcher, is_example=True))
    for options in ([], ["--study", "example"]):
        with pytest.raises(CommandError, match="no classifier trained on human ratings"):
            audit(tiny_causal_model, *options)
    result, _ = audit(tiny_causal_model, "--classifier", example.pk, "--per-group", 10)
    assert "not on human ratings" in " ".join(result["caveats"])


def test_a_german_judge_of_english_prompts_is_flagged(
    researcher, classifier, train_classifier, tiny_causal_model
):
    train_classifier(create_study("Example", "en", researcher, is_example=True))
    for _ in range(2):
        result, _ = audit(tiny_causal_model, "--language", "en", "--per-group", 10)
    made = Audit.objects.get(pk=result["audit"])
    assert made.classifier == classifier
    assert made.generations.first().text.startswith("The woman")
    assert list(Study.objects.open_to(researcher).filter(audits__isnull=False).distinct()) == [
        made.study
    ]
    assert "another language" in result["caveats"][0]


def test_the_estimate_spends_and_stores_nothing(classifier, mock_endpoint):
    result, _ = audit("m", "--endpoint", "mock", "--estimate", "--per-group", 10)
    assert result["sentences"] == 20
    assert 20 * 60 * 0.001 < result["expected"] < result["ceiling"]
    assert not mock_endpoint.bodies
    assert not Audit.objects.exists()


def test_with_queue_a_worker_does_the_work(start_worker, study, gate, monkeypatch):
    rows = labelled_rows(study.pack, {"women": (5, 5, 5), "men": (5, 5, 5)})
    with pytest.raises(CommandError, match="No worker"):
        gate(rows, "--queue")
    start_worker()
    wait_until(Worker.objects.exists)
    monkeypatch.delattr("audit.runs.jobs.run_audit")
    assert gate(rows, "--queue")[0]["n"] == 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a model"),
        (["m", "--own-labels"], "needs --from"),
        (["--from", "x.csv", "--per-group", 5], "no meaning"),
        (["--from", "x.csv", "--temperature", 1], "--temperature has no meaning"),
        (["--from", "x.csv", "--no-end-of-text"], "--end-of-text has no meaning"),
        (["m", "--classifier", "none"], "No trained classifier"),
        (["no/such/model"], "neither a folder nor a model name"),
        (["m", "--study", "studie", "--language", "en"], "is in Deutsch"),
    ],
)
def test_bad_options_get_one_message(classifier, arguments, message):
    with pytest.raises(CommandError, match=message):
        audit(*arguments)
