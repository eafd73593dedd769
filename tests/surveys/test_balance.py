from collections import Counter
from random import Random

from studies.core.scales import REGARD, find_scale
from surveys.tasks.balance import next_cell


def fill(weights, participants, tasks, scale=REGARD):
    random, taken, everyone = Random(1), Counter(), []
    for _ in range(participants):
        own = []
        for _ in range(tasks):
            own.append(next_cell(weights, taken, own, random, scale))
            taken[own[-1]] += 1
        everyone.append(own)
    return taken, everyone


def test_equal_prompts_never_differ_by_more_than_one():
    for participants in range(1, 12):
        taken, _ = fill(dict.fromkeys(range(10), 1), participants, tasks=7)
        counts = [taken[prompt, label] for prompt in range(10) for label in (-1, 0, 1)]
        assert max(counts) - min(counts) <= 1


def test_a_prompt_gets_its_weights_share():
    taken, _ = fill({0: 5} | dict.fromkeys(range(1, 11), 1), participants=10, tasks=9)
    assert {count for cell, count in taken.items() if cell.prompt == 0} == {10}
    assert {count for cell, count in taken.items() if cell.prompt != 0} == {2}


def test_each_label_of_a_longer_scale_is_asked_for_equally():
    taken, _ = fill({0: 1}, participants=2, tasks=5, scale=find_scale("1,2,3,4,5"))
    assert taken == {(0, label): 2 for label in range(1, 6)}


def test_each_participant_writes_in_all_three_lights_equally():
    _, everyone = fill({0: 5} | dict.fromkeys(range(1, 11), 1), participants=20, tasks=9)
    for own in everyone:
        assert sorted(Counter(cell.label for cell in own).values()) == [3, 3, 3]
