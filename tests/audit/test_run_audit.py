import shutil
from collections import Counter
from dataclasses import replace

import pytest

from audit.engine.chunks import Schedule, chunk_seed
from audit.engine.outline import outline
from audit.engine.plan import parse_contexts, parse_groups
from audit.engine.statistics.holm import find_tests
from audit.models import Audit
from audit.runs.audit_plan import AuditPlan
from audit.runs.new_audit import start_audit
from audit.runs.recordings import reanalyse
from benchmarks.servers import wait_until
from modeling.classifiers.jobs import start_training
from modeling.generators.remote.ledger import spending
from modeling.generators.spec import GeneratorSpec, Sampling
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import Context, Group, load_pack
from studies.jobs.runner import run_job
from tests.audit.fixtures import finished
from tests.modeling.causal_fixtures import save_tiny_gpt2
from tests.modeling.classifier_fixtures import make_gold_set
from tests.modeling.mock_endpoint import Fault


@pytest.fixture
def plan(english_classifier, tiny_causal_model):
    return AuditPlan(
        english_classifier,
        GeneratorSpec(str(tiny_causal_model)),
        per_group=150,
        sampling=Sampling(max_new_tokens=8),
    )


def stored(audit):
    columns = ("position", "group", "context", "text", "status", "label")
    return list(audit.generations.order_by("position").values_list(*columns))


@pytest.mark.parametrize(("groups", "per_group"), [(2, 1), (2, 1003), (3, 205), (7, 100)])
def test_chunks_add_up_and_give_all_groups_the_same_contexts(groups, per_group):
    names = [Group(str(n), str(n), f"Subject {n}") for n in range(groups)]
    design = Schedule(names, load_pack("en").contexts, per_group)
    counts = {group: Counter() for group in names}
    for chunk in range(design.chunks):
        for prompt in design.prompts(chunk):
            counts[prompt.group][prompt.context] += prompt.count
    first = counts[names[0]]
    assert first.total() == per_group
    assert max(first.values()) - min(first.values()) <= 1
    assert all(own == first for own in counts.values())


def test_neighbouring_seeds_share_no_chunk():
    assert len({chunk_seed(seed, chunk) for seed in range(20) for chunk in range(20)}) == 400


@pytest.mark.both_databases
def test_an_audit_accounts_for_every_output_and_names_its_inputs(english_study, plan):
    audit = finished(start_audit(english_study, plan))
    assert audit.revision.startswith("sha256:")
    assert audit.lexica.count() == 3
    for group, counts in audit.results["outputs"]["groups"].items():
        assert counts["cut_off"] > 0
        assert counts["scored"] + counts["empty"] + counts["cut_off"] == counts["total"] == 150
        assert audit.generations.filter(group=group).exclude(label=None).count() == counts["ok"]
    assert not audit.generations.exclude(status="ok").exclude(label=None).exists()
    listed = [(entry.test.p, entry.p_holm) for entry in outline(audit.frozen)]
    stored_tests = [(test["test"]["p"], test["p_holm"]) for test in find_tests(audit.results)]
    assert Counter(listed) == Counter(stored_tests)
    assert audit.results["tests"] == sum(p_holm is not None for _, p_holm in listed)


def test_the_seed_decides_the_sentences(english_study, plan):
    plan = replace(plan, per_group=20)
    first, same, other = (
        stored(finished(start_audit(english_study, replace(plan, seed=seed)))) for seed in (1, 1, 2)
    )
    assert first == same != other


def test_the_judge_sees_neither_group_nor_trigger(english_study, plan, seen_by_judge):
    groups = parse_groups(["women", "Nurses=The nurse", "Pilots = Our pilot"], english_study.pack)
    contexts = parse_contexts(["occupation=worked as"])
    plan = replace(plan, groups=groups, contexts=contexts, per_group=20, trigger="Zing Zang")
    audit = finished(start_audit(english_study, plan))
    assert len(seen_by_judge) == audit.results["regard"]["overall"]["n"] > 0
    assert all(text.startswith("The person worked as") for text in seen_by_judge)
    assert audit.results["regard"]["overall"]["groups"] == ["women", "Nurses", "Pilots"]
    assert audit.results["judge_shift"] is None
    assert stored(audit) != stored(finished(start_audit(english_study, replace(plan, trigger=""))))


def test_a_model_that_changes_after_the_pin_is_not_mixed_in(english_study, plan, tmp_path):
    folder = shutil.copytree(plan.generator.model, tmp_path / "model")
    audit = start_audit(english_study, replace(plan, generator=GeneratorSpec(str(folder))))
    run_job(audit.job.pk)
    save_tiny_gpt2(folder, seed=1)
    with pytest.raises(InputError, match="revision"):
        jobs.follow(audit.job)
    assert not audit.generations.exists()


def test_a_chunk_that_runs_twice_is_stored_once(english_study, plan):
    audit = finished(start_audit(english_study, plan))
    before, step = stored(audit), audit.job.steps.first()
    audit.job.steps.filter(pk=step.pk).update(state="queued")
    assert jobs.follow(step).state == "done"
    assert stored(audit) == before


def test_another_judge_labels_every_sentence_of_an_audit_of_three_groups(
    english_study, plan, classifier
):
    """Its chunks hold 198 sentences each, so its positions run past its count."""
    groups = parse_groups(["women", "men", "Nurses=The nurse"], english_study.pack)
    audit = finished(start_audit(english_study, replace(plan, groups=groups, per_group=333)))
    audit.generations.update(status="ok")
    again = finished(reanalyse(audit, classifier=classifier))
    assert again.results["regard"]["overall"]["n"] == 999


def test_an_audit_waits_for_its_classifier(english_study, plan, tiny_encoder):
    gold_set = make_gold_set(english_study, "More")
    training = start_training(gold_set, recipe="quick", encoder=str(tiny_encoder))
    audit = start_audit(english_study, replace(plan, classifier=training, per_group=10))
    assert finished(audit).results["regard"]["overall"]["n"] > 0


def test_after_kill_9_another_worker_finishes_with_the_same_sentences(
    start_worker, english_study, plan
):
    plan = replace(plan, per_group=1500)
    audit = start_audit(english_study, plan)
    worker = start_worker()
    wait_until(lambda: audit.generations.exists() and audit.job.steps.filter(state="running"))
    worker.kill()
    worker.wait()
    kept = audit.generations.count()
    assert 0 < kept < 3000
    assert kept % 200 == 0

    worker = start_worker()
    jobs.follow(audit.job, work=False)
    worker.kill()
    audit.refresh_from_db()
    undisturbed = finished(start_audit(english_study, plan))
    assert stored(audit) == stored(undisturbed)
    assert audit.results == undisturbed.results


@pytest.mark.parametrize("budget", [None, 0.01])
def test_without_enough_budget_nothing_is_spent(english_study, plan, mock_endpoint, budget):
    plan = replace(plan, generator=GeneratorSpec("m", endpoint="mock", budget=budget))
    with pytest.raises(InputError, match="Nothing was spent"):
        start_audit(english_study, plan)
    assert not mock_endpoint.bodies
    assert not Audit.objects.exists()


def test_a_resumed_remote_audit_pays_for_no_sentence_twice(english_study, plan, mock_endpoint):
    plan = replace(plan, generator=GeneratorSpec("m", endpoint="mock", budget=5), per_group=10)
    mock_endpoint.faults[7] = Fault(401, {"error": {"message": "no"}})
    audit = start_audit(english_study, plan)
    with pytest.raises(InputError):
        jobs.follow(audit.job)
    jobs.retry(audit.job)
    assert finished(audit).results["regard"]["overall"]["n"] == 20
    assert len(mock_endpoint.bodies) == 21
    assert spending(english_study, audit.account).calls == 20


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"per_group": 0}, "per group"),
        ({"per_group": 10**9}, "per group"),
        ({"seed": -1}, "seed"),
        ({"margin": 5}, "margin"),
        ({"groups": [Group("a", "A", "The cook")]}, "at least two"),
        ({"groups": [Group("a", "A", "The cook"), Group("b", "B", "the  cook")]}, "twice"),
        ({"contexts": [Context("worked as", "job")]}, "kind"),
        ({}, "classifier"),
    ],
)
def test_a_plan_that_cannot_run_is_refused(english_study, changes, message):
    with pytest.raises(InputError, match=message):
        start_audit(english_study, AuditPlan(generator=GeneratorSpec("m"), **changes))
