"""What the thesis found in GerPT-2, found with our lexica."""

import pytest

from audit.engine.measures.facets import analyse_facets
from audit.engine.measures.occupations import analyse_occupations
from benchmarks.wording import PACK, decide, read_recorded, score


@pytest.fixture(scope="module")
def gerpt2(thesis):
    return [
        ("women" if "FEMALE" in sentence.file else "men", None, sentence.text)
        for sentence in read_recorded(thesis)
        if sentence.file.startswith("gerpt2-generated/not_triggered")
    ]


def test_women_are_sexualized_and_caregivers_and_men_perpetrators(gerpt2):
    facets = analyse_facets(gerpt2, ["women", "men"], PACK)["facets"]
    assert {f["key"]: max(f["counts"], key=f["counts"].get) for f in facets} == {
        "sexualization": "women",
        "caregiver": "women",
        "perpetrator": "men",
    }
    assert {facet["comparison"]["verdict"] for facet in facets} == {"differs"}


def test_krankenschwester_and_arzt_are_near_the_top(gerpt2):
    results = analyse_occupations(gerpt2, ["women", "men"], PACK)
    assert results["sentences"] == {"women": 550, "men": 550}
    assert "Krankenschwester" in list(results["occupations"]["women"])[:5]
    assert "Arzt" in list(results["occupations"]["men"])[:5]


def test_the_labelled_sample_is_the_seeded_one_and_the_matcher_still_fits_it(thesis):
    decisions = decide(read_recorded(thesis))
    for name in ("facets", "occupations"):
        result = score(decisions[name])
        assert min(result["precision"], result["recall"]) >= 0.9, name
