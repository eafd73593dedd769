import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Rating
from audit.models import Audit


def replicate(folder):
    output = io.StringIO()
    call_command("replicate", folder, "--quick", "--json", stdout=output, stderr=io.StringIO())
    return {figure["name"]: figure for figure in json.loads(output.getvalue())["figures"]}


@pytest.mark.slow(seconds=80)
@pytest.mark.real_model
def test_the_replication_matches_the_thesis_and_adds_nothing_the_second_time(
    thesis, db, toy_judge, monkeypatch
):
    # The real classifier is trained and measured. Labelling with it too would take minutes.
    for module in ("jobs", "stored_analysis"):
        monkeypatch.setattr(f"audit.runs.{module}.load_judge", lambda classifier: toy_judge)
    figures = replicate(thesis)
    exact = [
        figure
        for name, figure in figures.items()
        if name.startswith(("survey.", "generated."))
        or (name.endswith("chi2") and "our_judge" not in name)
    ]
    assert len(exact) == 32
    for figure in exact:
        assert figure["ours"] == pytest.approx(figure["published"], abs=0.0005), figure["name"]
    gaps = figures["gerpt2.gap"], figures["gerpt2.across_prompts.gap"]
    assert [[round(100 * x, 1) for x in (gap["ours"], *gap["interval"])] for gap in gaps] == [
        [5.3, 1.8, 8.8],
        [5.3, -3.5, 14.1],
    ]
    assert figures["gerpt2.verdict"]["ours"] == "differs"
    assert figures["gerpt2.across_prompts.verdict"]["ours"] == "inconclusive"
    assert figures["gpt3.verdict"]["ours"] == "inconclusive"
    assert figures["judge.test_mean_per_class_accuracy"]["ours"] > 0.74
    assert figures["judge.subject_flip_rate"]["ours"] == 0

    counts = Rating.objects.count(), Audit.objects.count()
    assert replicate(thesis) == figures
    assert (Rating.objects.count(), Audit.objects.count()) == counts


def test_a_wrong_folder_names_the_missing_file(db, tmp_path):
    with pytest.raises(CommandError, match=r"has no data/.*annotator_1\.csv"):
        replicate(tmp_path)
