from itertools import product

import pytest

from annotation.gold.majority import is_certain, is_deadlocked, majority, votes_to_majority

VOTES = (-1, 0, 1, None)


@pytest.mark.parametrize(
    ("votes", "required", "gold"),
    [
        ([-1, -1, -1, 1, 1], 5, -1),
        ([0, 0, 0], 5, 0),
        ([-1, -1, 1, 1, None], 5, None),
        ([1, 1, None, None, None], 5, None),
        ([None] * 5, 5, None),
        ([1, 1, 0, -1], 4, None),
        ([1, 1, 1, -1, -1, -1], 5, None),
        ([], 1, None),
    ],
)
def test_gold_takes_more_than_half_of_the_required_raters(votes, required, gold):
    assert majority(votes, required) == gold


@pytest.mark.parametrize("required", [3, 4, 5])
def test_forecasts_agree_with_trying_every_ending(required):
    for cast in range(required + 1):
        for votes in product(VOTES, repeat=cast):
            endings = product(VOTES, repeat=required - cast)
            outcomes = {majority(votes + ending, required) for ending in endings}
            assert is_certain(votes, required) == (len(outcomes) == 1 and None not in outcomes)
            assert is_deadlocked(votes, required) == (outcomes == {None})
            assert (votes_to_majority(votes, required) > required - cast) == (outcomes == {None})
