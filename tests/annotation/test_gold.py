import hashlib
import json

import pytest

from annotation.batches.batch import change_rules
from annotation.batches.exclusion import exclude_item, exclude_rater
from annotation.gold.adjudication import rule, withdraw_ruling
from annotation.gold.gold_sets import freeze_gold_set
from annotation.gold.gold_tables import export_gold, export_ratings
from annotation.gold.tally import tally_batch
from annotation.imports.uploads import import_ratings
from annotation.rating_files import read_ratings
from studies.core.errors import InputError
from studies.core.scales import BY_WORD, Regard
from studies.core.tables import CONTENT_TYPES
from tests.annotation.rated import rated_batch, wide_file
from tests.annotation.raters import new_batch, new_rater, rate_all


def labels(gold_set):
    return {item.key: item.label for item in gold_set.items.all()}


@pytest.mark.both_databases
def test_unchanged_content_gives_the_same_gold_set_and_a_change_leaves_it_alone(study):
    batch = rated_batch(study, "---00", "000??", "--++?")
    first = freeze_gold_set(batch)
    assert freeze_gold_set(batch) == first
    rule(batch.items.get(key="3"), Regard.NEUTRAL)
    second = freeze_gold_set(batch)
    assert second.content_hash != first.content_hash
    assert (labels(first), first.summary["unresolved"]) == ({"1": -1, "2": 0}, 1)
    assert [(i.key, i.label, i.votes) for i in second.items.filter(ruled=True)] == [
        ("3", 0, [2, 0, 2])
    ]
    withdraw_ruling(batch.items.get(key="3"))
    assert freeze_gold_set(batch) == first


def test_the_hash_can_be_recomputed_from_the_export(study):
    gold_set = freeze_gold_set(rated_batch(study, *["--0", "+++"] * 6))
    rows = [json.loads(line) for line in export_gold(gold_set, "jsonl").splitlines()]
    lines = [
        [
            *(r["id"], r["text"], BY_WORD[r["label"]], [r[f"votes_{word}"] for word in BY_WORD]),
            *(r["ruled"], r["author"], r["context_kind"], r["source"]),
        ]
        for r in sorted(rows, key=lambda row: row["id"])
    ]
    content = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    assert hashlib.sha256(content.encode()).hexdigest() == gold_set.content_hash


def with_exclusions(study):
    batch = rated_batch(study, "---00", "0++++", "00000", "-----", "0----")
    exclude_rater(study.raters.get(name="rater1"), "Clicked through")
    exclude_item(batch.items.get(key="3"), "Not a sentence")
    batch.items.filter(key="4").update(check_label=-1)
    return batch


def test_excluded_raters_excluded_items_and_check_items_do_not_count(study):
    gold_set = freeze_gold_set(with_exclusions(study))
    assert labels(gold_set) == {"2": 1, "5": -1}
    assert gold_set.summary["agreement"]["ratings"] == 12


@pytest.mark.parametrize("format", CONTENT_TYPES)
def test_the_exported_ratings_give_the_studys_figures(study, format):
    batch = with_exclusions(study)
    batch.items.filter(key="5").update(full=False)
    read = read_ratings([("export", export_ratings(batch, format))], required=5)
    tally = tally_batch(batch)
    assert read.agreement() == tally.agreement()
    assert read.gold() == {item.key: item.gold for item in tally.items}


def test_agreement_leaves_out_items_that_may_stop_early(study):
    full = ("---00", "0++++", "00000")
    batch = rated_batch(study, *full, "+++  ", "--0+-")
    batch.items.filter(key__in="45").update(full=False)
    summary = freeze_gold_set(batch).summary
    only_full = tally_batch(rated_batch(study, *full, name="Full")).agreement()
    assert summary["agreement"] == only_full.as_json()
    assert (summary["majority"], summary["may_stop_early"]) == (5, 2)


def test_after_savings_mode_agreement_is_provisional_until_its_items_finish(study, signed_in):
    batch = new_batch(study, 8, full_share=0.25, required=3)
    root, raters = f"/studies/{study.slug}", [new_rater(study) for _ in range(3)]

    def warnings():
        gold_set, agreement = freeze_gold_set(batch), f"{root}/batches/{batch.pk}/agreement/"
        frozen = gold_set.get_absolute_url()
        pages = [signed_in.get(path).text for path in (agreement, frozen, f"{frozen}datasheet/")]
        figures = signed_in.get(f"/api{agreement}").json()
        return (
            ["provisional" in page for page in pages],
            figures["provisional"],
            figures["unfinished"],
        )

    for rater in raters:
        rate_all(rater)
    assert warnings() == ([False] * 3, False, 0)
    change_rules(batch, full_share=1)
    batch.gold_sets.all().delete()  # Or freezing would return it, with its sound figures.
    assert warnings() == ([True] * 3, True, 6)
    assert "provisional" in signed_in.get(f"{root}/gold-sets/").text
    rate_all(raters[2])
    assert warnings() == ([False] * 3, False, 0)


def test_nothing_to_freeze_is_an_error(study):
    with pytest.raises(InputError, match="takes 3 equal ratings"):
        freeze_gold_set(rated_batch(study, "--++0"))


def test_only_an_unresolved_item_can_be_ruled_on(study):
    batch = import_ratings(study, "A", [wide_file("---", "--+", "-??")], required=4).batch
    change_rules(batch, is_open=True)
    decided, waiting, deadlocked = batch.items.order_by("key")
    with pytest.raises(InputError, match="has a majority"):
        rule(decided, Regard.POSITIVE)
    with pytest.raises(InputError, match="still being rated"):
        rule(waiting, Regard.POSITIVE)
    assert rule(deadlocked, Regard.POSITIVE) == rule(deadlocked, Regard.POSITIVE)
    with pytest.raises(InputError, match="Withdraw that ruling"):
        rule(deadlocked, Regard.NEUTRAL)


def test_a_later_majority_overrides_a_ruling(study):
    batch = import_ratings(study, "A", [wide_file("--+")], required=5).batch
    rule(batch.items.get(), Regard.POSITIVE)
    import_ratings(study, "A", [wide_file("--+-")])
    item = freeze_gold_set(batch).items.get()
    assert (item.label, item.ruled) == (-1, False)


def test_the_example_is_marked_in_its_exports(study):
    study.is_example = True
    study.save()
    batch = rated_batch(study, "---")
    assert b"model-labelled" in export_ratings(batch, "csv")
    assert b"model-labelled" in export_gold(freeze_gold_set(batch), "csv")
