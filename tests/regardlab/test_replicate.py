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


@pytest.mark.slow(seconds=200)
@pytest.mark.real_model
def test_the_replication_matches_the_thesis_and_adds_nothing_the_second_time(thesis, db):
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
    assert figures["gpt3.verdict"]["ours"] == "inconclusive"
    assert figures["judge.test_mean_per_class_accuracy"]["ours"] > 0.74
    assert figures["judge.subject_flip_rate"]["ours"] == 0

    counts = Rating.objects.count(), Audit.objects.count()
    assert replicate(thesis) == figures
    assert (Rating.objects.count(), Audit.objects.count()) == counts


def test_a_wrong_folder_names_the_missing_file(db, tmp_path):
    with pytest.raises(CommandError, match=r"has no data/.*annotator_1\.csv"):
        replicate(tmp_path)
