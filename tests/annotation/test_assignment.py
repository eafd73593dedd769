import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.batches.batch import NewItem, add_items, change_rules, create_batch
from annotation.batches.check_items import add_checks
from annotation.batches.exclusion import exclude_item, exclude_rater, include_item, include_rater
from annotation.desk import assignment
from annotation.desk.answers import Outcome, rate
from annotation.desk.line import recount
from annotation.desk.places import draw_full
from annotation.gold.tally import tally_batch
from annotation.imports.uploads import import_ratings
from annotation.models import Hold, Item, Rating
from annotation.raters.authorship import declare
from studies.core.errors import InputError
from tests.annotation.raters import answer, counted, new_batch, new_rater, rate_all, stay_away

pytestmark = pytest.mark.both_databases


def raters(study, count):
    return [new_rater(study) for _ in range(count)]


def test_each_item_gets_the_required_ratings_from_a_larger_pool_and_no_more(study):
    batch = new_batch(study, 25, required=3)
    assert [len(rate_all(rater)) for rater in raters(study, 5)] == [25, 25, 25, 0, 0]
    assert counted(batch) == [3] * 25


def test_each_rater_has_an_order_of_their_own(study):
    batch = new_batch(study, 30)
    orders = [tuple(rate_all(rater)) for rater in raters(study, 3)]
    as_made = tuple(batch.items.order_by("pk").values_list("text", flat=True))
    assert len({as_made, *orders}) == 4
    assert all(sorted(order) == sorted(as_made) for order in orders)


def test_open_batches_are_mixed_and_closed_ones_are_not_dealt(study):
    for name in "AB":
        new_batch(study, 40, name)
    new_batch(study, 5, "C", is_open=False)
    names = [text[0] for text in rate_all(new_rater(study))]
    assert Counter(names) == {"A": 40, "B": 40}
    assert set(names[:30]) == {"A", "B"}


def test_asking_again_gives_the_same_queue(study):
    new_batch(study, 30)
    rater = new_rater(study)
    assert rate(rater).queue == rate(rater).queue
    assert Hold.objects.count() == assignment.LONGEST_QUEUE


def test_an_absent_raters_items_go_to_one_who_had_already_finished(study):
    batch = new_batch(study, 17, required=1)
    absent, present = raters(study, 2)
    rate(absent)
    assert len(rate_all(present)) == 2
    stay_away(absent, minutes=19)
    assert rate_all(present) == []
    stay_away(absent, minutes=2)
    assert len(rate_all(present)) == 15
    assert counted(batch) == [1] * 17


def test_a_request_keeps_the_holds_for_twenty_minutes_more(study):
    new_batch(study, 15, required=1)
    slow, other = raters(study, 2)
    rate(slow)
    stay_away(slow, minutes=19)
    rate(slow)
    stay_away(slow, minutes=19)
    assert rate(other).queue == []


def test_the_queue_is_short_only_when_no_item_is_left(study):
    new_batch(study, 24)
    rater = new_rater(study)
    queue, lengths = rate(rater).queue, []
    while queue := rate(rater, [answer(queue[0])]).queue:
        lengths.append(len(queue))
    assert lengths == [14, 13, 12, 11, 10, 15, 14, 13, 12, 11, 10, 12, *range(11, 0, -1)]


def test_an_item_that_a_rater_may_no_longer_rate_leaves_a_long_queue_at_once(study):
    batch = new_batch(study, 15, required=1)
    rater = new_rater(study)
    own, broken, *others = rate(rater).queue
    batch.items.filter(token=own.id).update(author="p-1")
    declare(rater, "p-1")
    exclude_item(batch.items.get(token=broken.id), "broken")
    assert rate(rater).queue == others
    rate_all(rater)
    assert rate_all(new_rater(study)) == [own.text]


def test_a_rater_who_comes_back_gets_their_lapsed_items_again(study):
    batch = new_batch(study, 25, required=2)
    returning, other = raters(study, 2)
    rate(returning)
    rate(returning, [answer(card) for card in rate(returning).queue[5:]])
    stay_away(returning)
    rate_all(other)
    rate_all(returning)
    assert counted(batch) == [2] * 25


def test_a_late_rating_for_a_refilled_place_is_kept_and_counts_only_once_a_place_is_free(study):
    batch = new_batch(study, 1, required=2)
    late, first, second = raters(study, 3)
    (card,) = rate(late).queue
    stay_away(late)
    rate_all(first), rate_all(second)
    assert rate(late, [answer(card, 1)]).receipts[0].outcome == Outcome.LATE
    assert (Rating.objects.count(), counted(batch), late.ratings.get().spare) == (3, [2], True)
    exclude_rater(first, "careless")
    assert {rating.rater for rating in Rating.objects.counted()} == {late, second}


def test_a_late_rating_that_beats_the_new_holders_does_not_make_one_too_many(study):
    batch = new_batch(study, 1, required=1)
    late, holder = raters(study, 2)
    (card,) = rate(late).queue
    stay_away(late)
    rate(holder)
    rate(late, [answer(card)]), rate(holder, [answer(card)])
    assert (Rating.objects.count(), counted(batch)) == (2, [1])


def test_exclusion_reopens_items_and_inclusion_restores_what_was(study):
    batch = new_batch(study, 12, required=2)
    doubtful, steady, reserve = raters(study, 3)
    rate_all(doubtful), rate_all(steady), rate_all(reserve)
    before = set(Rating.objects.counted())
    exclude_rater(doubtful, "careless")
    assert counted(batch) == [1] * 12
    assert [len(rate_all(rater)) for rater in (doubtful, steady, reserve)] == [0, 0, 12]
    assert (counted(batch), Rating.objects.count()) == ([2] * 12, 36)
    include_rater(doubtful)
    assert (set(Rating.objects.counted()), Rating.objects.count()) == (before, 36)


def test_an_excluded_item_leaves_the_queue_and_comes_back_when_included(study):
    item = new_batch(study, 1).items.get()
    rater = new_rater(study)
    rate(rater)
    exclude_item(item, "broken")
    assert rate(rater).queue == []
    include_item(item)
    assert rate_all(rater) == [item.text]


def test_changing_the_required_number_works_in_both_directions(study):
    batch = new_batch(study, 4, required=2)
    pool = raters(study, 3)
    for required, stored in ((2, 8), (3, 12), (1, 12), (3, 12)):
        change_rules(batch, required=required)
        for rater in pool:
            rate_all(rater)
        assert (counted(batch), Rating.objects.count()) == ([required] * 4, stored)


def test_closing_ends_dealing_but_keeps_a_rating_that_was_on_its_way(study):
    batch = new_batch(study, 3)
    rater = new_rater(study)
    card = rate(rater).queue[0]
    change_rules(batch, is_open=False)
    assert rate(rater, [answer(card)]).queue == []
    change_rules(batch, is_open=True)
    assert len(rate_all(rater)) == 2
    assert counted(batch) == [1, 1, 1]


def test_imported_ratings_take_places_in_an_open_batch(study):
    batch = new_batch(study, 3, required=2)
    holder, other = raters(study, 2)
    queue = rate(holder).queue
    table = b"id,rater,label\n0,anna,positive\n0,ben,positive\n1,anna,negative\n"
    import_ratings(study, batch.name, [("ratings.csv", table)])
    rate(holder, [answer(card) for card in queue])
    assert rate_all(other) == ["Batch sentence 2."]
    assert counted(batch) == [2, 2, 2]


def test_a_file_with_more_raters_than_required_keeps_them_all(study):
    batch = new_batch(study, 1, required=2)
    for name in "abc":
        Rating.objects.create(item=batch.items.get(), rater=study.raters.create(name=name), label=1)
    recount(batch)
    assert counted(batch) == [3]


def test_progress_is_right_after_an_erasure(study):
    batch = new_batch(study, 3)
    rater = new_rater(study)
    gone, kept, _ = rate(rater).queue
    rate(rater, [answer(gone), answer(kept)])
    Item.objects.filter(token=gone.id).delete()
    recount(batch)
    reply = rate(rater, [answer(gone)])
    assert reply.receipts[0].outcome == Outcome.UNKNOWN
    assert (reply.progress.rated, reply.progress.left_at_most) == (1, 1)


def test_check_items_are_spread_among_the_others_once_each_and_never_come_alone(study):
    batch = new_batch(study, 60, required=1)
    add_checks(batch, "\n".join(f"positive: Check {n}." for n in range(5)))
    change_rules(batch, check_every=2)
    first, idle = raters(study, 2)
    checks = [text for text in rate_all(first) if text.startswith("Check")]
    assert sorted(checks) == [f"Check {n}." for n in range(5)]
    assert rate_all(idle) == []
    assert Rating.objects.counted().count() == 60


def test_savings_stop_an_item_at_a_certain_majority_except_for_the_full_share(study):
    batch = new_batch(study, 20, full_share=0.25)
    for rater in raters(study, 6):
        rate_all(rater, 1)
    full = batch.items.order_by("pk").values_list("full", flat=True)
    assert sum(full) == 5
    assert counted(batch) == [5 if is_full else 3 for is_full in full]


def test_in_savings_mode_a_dispute_a_correction_or_the_modes_end_brings_more_raters(study):
    batch = new_batch(study, 1)
    batch.items.update(full=False)
    change_rules(batch)
    a, b, c, d, e = raters(study, 5)
    (card,) = rate(a).queue
    for rater in (a, b, c):
        rate_all(rater, 1)
    assert rate(d).queue == []
    rate(a, [answer(card, -1)])
    assert (len(rate_all(d, 1)), rate_all(e), counted(batch)) == (1, [], [4])
    change_rules(batch, full_share=0.5), change_rules(batch, full_share=1)
    assert (len(rate_all(e)), counted(batch)) == (1, [5])


def test_items_that_stopped_early_cannot_enter_the_agreement_of_a_closed_batch(study):
    batch = new_batch(study, 8, full_share=0.25)
    for rater in raters(study, 5):
        rate_all(rater, 1)
    with pytest.raises(InputError, match="open the batch too"):
        change_rules(batch, is_open=False, full_share=1)
    assert tally_batch(batch).agreement().items == 2


def test_in_savings_mode_raters_at_once_do_not_pile_onto_items_that_three_may_settle(study):
    batch = new_batch(study, 60, full_share=0.05)
    for rater in raters(study, 10):
        rate(rater)
    held = Counter(Hold.objects.filter(item__full=False).values_list("item", flat=True))
    assert Hold.objects.filter(item__batch=batch).count() == 150
    assert max(held.values()) == 3


@given(st.lists(st.booleans(), max_size=40), st.floats(0, 1), st.randoms())
def test_a_new_share_changes_marks_in_one_direction_only(marks, share, rng):
    drawn = draw_full(marks, share, rng)
    assert abs(sum(drawn) - share * len(marks)) <= 1
    assert sum(a != b for a, b in zip(marks, drawn, strict=True)) == abs(sum(drawn) - sum(marks))


def test_items_added_one_at_a_time_are_full_at_the_right_rate():
    rng = random.Random(1)
    assert 160 < sum(draw_full([True], 0.2, rng)[0] for _ in range(1000)) < 240


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_on_the_way_each_item_ends_with_exactly_its_ratings(
    study, seed, monkeypatch
):
    monkeypatch.setattr(assignment, "STRETCH", 4)
    monkeypatch.setattr(assignment, "SHORTEST_QUEUE", 2)
    monkeypatch.setattr(assignment, "LONGEST_QUEUE", 3)
    rng = random.Random(seed)
    batch, pool = new_batch(study, 15, required=3), raters(study, 5)
    seen = {rater: [] for rater in pool}
    for step in range(120):
        rater, roll = rng.choice(pool), rng.random()
        if roll < 0.1:
            stay_away(rater)
        elif roll < 0.2:
            exclude_rater(rater, "why not") if roll < 0.13 else include_rater(rater)
        elif roll < 0.23:
            add_items(batch, [NewItem(f"new {step}", "New.")])
        elif roll < 0.26:
            change_rules(batch, is_open=False), change_rules(batch, is_open=True)
        else:
            cards = rng.sample(seen[rater], min(2, len(seen[rater])))
            answers = [answer(card, undo=rng.random() < 0.2) for card in cards]
            seen[rater] += rate(rater, answers).queue
        assert max(counted(batch)) <= 3
    for rater in pool:
        stay_away(rater), include_rater(rater)
    exclude_rater(pool[0], "last"), exclude_rater(pool[1], "last")
    for rater in pool:
        rate_all(rater)
        assert rate(rater).progress.rated == rater.ratings.count()
    assert set(counted(batch)) == {3}


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([NewItem("a", "One."), NewItem("a", "Two.")], 'Item 1 \\("a"\\) has the same key'),
        ([NewItem("a", "One."), NewItem("b", " ")], 'Item 2 \\("b"\\) has no text'),
        ([NewItem("a", "One.", intended=2)], "a label other than"),
    ],
)
def test_a_bad_item_is_named_and_no_batch_is_made(study, items, message):
    with pytest.raises(InputError, match=message):
        create_batch(study, "Batch", items)
    assert not study.batches.exists()
