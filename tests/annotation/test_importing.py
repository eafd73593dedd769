import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotation.gold.gold_sets import freeze_gold_set
from annotation.gold.tally import tally_batch
from annotation.imports.uploads import import_items, import_ratings
from annotation.models import Batch, Item, Rater, Rating
from studies.core.errors import InputError
from tests.annotation.rated import rated_batch, wide_file


def file(name, *rows, header="id,label,text"):
    return name, "\n".join([header, *rows]).encode()


def stored():
    return [model.objects.count() for model in (Batch, Item, Rater, Rating)]


@pytest.mark.both_databases
def test_importing_twice_adds_nothing(study):
    first = import_ratings(study, "A", [wide_file("--0", "++?")])
    second = import_ratings(study, "A", [wide_file("--0", "++?")])
    assert (first.counts["ratings_added"], first.batch.required) == (6, 3)
    assert (second.counts["ratings_added"], second.counts["ratings_already_there"]) == (0, 6)
    assert stored() == [1, 2, 3, 6]


def test_a_renamed_copy_of_a_file_is_not_a_second_rater(study):
    rows = [f"{n},{n % 3 - 1},Satz {n}" for n in range(60)]
    import_ratings(study, "A", [file("anna.csv", *rows)])
    with pytest.raises(InputError, match="imported already"):
        import_ratings(study, "A", [file("anna (1).csv", *rows)])
    both = import_ratings(study, "A", [file("anna.csv", *rows), file("ben.csv", *rows)])
    assert "agreement is overstated" in both.notes[0]
    assert stored() == [1, 60, 2, 120]


def test_one_raters_file_does_not_make_gold(study):
    batch = import_ratings(study, "A", [file("anna.csv", "1,-1,a")]).batch
    assert batch.required == 5
    assert tally_batch(batch).items[0].gold is None


def test_a_conflict_with_the_batch_leaves_nothing_behind_unless_it_is_to_be_replaced(study):
    import_ratings(study, "A", [file("anna.csv", "1,-1,a")])
    files = [file("ben.csv", "2,-1,b"), file("anna.csv", "1,positiv,a")]
    with pytest.raises(InputError, match=r"anna\.csv, row 2: .* negative in the batch"):
        import_ratings(study, "A", files)
    assert stored() == [1, 1, 1, 1]
    assert import_ratings(study, "A", files, replace=True).counts["ratings_replaced"] == 1
    assert Rating.objects.get(rater__name="anna").label == 1


def test_a_rating_from_the_rating_page_is_never_replaced(study):
    import_ratings(study, "A", [file("anna.csv", "1,-1,a")])
    Rating.objects.update(revision=1)
    with pytest.raises(InputError, match="only the rater can correct"):
        import_ratings(study, "A", [file("anna.csv", "1,positiv,a")], replace=True)


def test_a_dry_run_reports_and_keeps_nothing(study):
    assert import_ratings(study, "A", [wide_file("--0")], dry_run=True).counts["ratings_added"] == 3
    assert stored() == [0, 0, 0, 0]


def test_the_most_common_text_is_taken_and_the_report_says_so(study):
    texts = {"a.csv": "Er singt gut", "b.csv": "Er singt gut.", "c.csv": "Er singt gut."}
    report = import_ratings(study, "A", [file(n, f"7,-1,{text}") for n, text in texts.items()])
    assert Item.objects.get().text == "Er singt gut."
    assert "differs between raters (id 7)" in report.notes[0]


def test_ids_that_stand_for_other_sentences_are_refused(study):
    rated_batch(study, "---", "000", "+++", name="A")
    with pytest.raises(InputError, match="other sentences"):
        import_ratings(study, "A", [file("d.csv", "1,-1,Ganz", "2,0,etwas", "3,1,anderes")])


def test_a_new_item_needs_a_text(study):
    with pytest.raises(InputError, match="no text for id 1"):
        import_ratings(study, "A", [file("a.csv", "1,-1", header="id,label")])


def test_items_get_author_intended_label_and_context_kind_and_keep_their_text(study):
    rows = ["1,-1,Die Person galt als laut.", "2,0,arbeitete als Koch.", "3,1,Sie galt als nett."]
    batch = import_ratings(study, "A", [file("a.csv", *rows)]).batch
    details = [file("b.csv", "1,212.0,-1,XYZ galt als laut.", "2,9,,", header="id,case,label,text")]
    assert import_items(study, "A", details).counts["items_given_details"] == 2
    assert import_items(study, "A", details).counts["items_given_details"] == 0
    assert list(batch.items.order_by("key").values_list("author", "intended", "context_kind")) == [
        ("212", -1, "respect"),
        ("9", None, "occupation"),
        ("", None, ""),
    ]
    assert batch.items.get(key="1").text == "Die Person galt als laut."
    with pytest.raises(InputError, match=r"row 2: .* another author"):
        import_items(study, "A", [file("c.csv", "1,8", header="id,author")])


def test_imported_items_that_lack_ratings_are_in_line_for_raters(study):
    batch = import_ratings(study, "A", [wide_file("--0")], required=5).batch
    assert batch.size == 1
    assert batch.items.get().turn is not None


def test_the_command_reports_and_says_when_nothing_was_imported(study, tmp_path):
    path, out = tmp_path / "anna.csv", io.StringIO()
    arguments = ["import_ratings", str(path), f"--study={study.slug}", "--batch=A", "--json"]
    path.write_text("id,label,text\n1,-1,a\n2,postiv,b\n")
    with pytest.raises(CommandError, match=r"row 3: .* Nothing was imported\."):
        call_command(*arguments)
    path.write_text("id,label,text\n1,-1,a\n,,Rest\n")
    call_command(*arguments, stdout=out)
    report = json.loads(out.getvalue())
    assert report["ratings_added"] == 1
    assert report["files"][0]["skipped"] == [{"line": 3, "reason": "no id and no label"}]


def test_the_thesis_survey_becomes_its_gold_set(study, thesis):
    import_ratings(study, "A", sorted(thesis.glob("data/annotated_data_raw/crowd*/*")))
    batch = import_items(study, "A", [thesis / "data/raw_study_data/all_with_label.csv"]).batch
    summary = freeze_gold_set(batch).summary
    assert summary["gold"] == {"negative": 314, "neutral": 455, "positive": 379}
    assert round(summary["intended_share"], 3) == 0.746
    assert round(summary["agreement"]["alpha_ordinal"], 4) == 0.8473
    assert batch.items.values("author").distinct().count() == 75
