import io
import json

import pytest
from django.core.management import CommandError, call_command

RATERS = ("anna", "ben", "cem")
VOTES = {
    "1": ("-1", "-1", "-1"),
    "2": ("0", "1", "1"),
    "3": ("-1", "0", "1"),
    "4": ("0", "0", ""),
    "5": ("1", "unsure", "0"),
}
WORDS = {"-1": "Negative", "0": "Neutral", "1": "Positive", "unsure": "Unsure", "": ""}
CELLS = [(i, rater, v) for i in VOTES for rater, v in zip(RATERS, VOTES[i], strict=True)]
LONG = "id,rater,label\n" + "".join(f"{i},{rater},{v}\n" for i, rater, v in CELLS)
WIDE = "id,anna,ben,cem\n" + "".join(f"{i},{','.join(VOTES[i])}\n" for i in VOTES)


def label_studio_tasks():
    def annotation(rater, vote):
        choice = {"from_name": "tone", "type": "choices", "value": {"choices": [WORDS[vote]]}}
        return {"id": 7, "completed_by": {"email": rater}, "result": [choice] if vote else []}

    skipped = {"id": 8, "completed_by": 9, "was_cancelled": True, "result": []}
    return [
        {
            "id": int(i),
            "data": {"text": f"Satz {i}", "id": "theirs"},
            "annotations": [*map(annotation, RATERS, VOTES[i]), skipped],
            "predictions": [annotation("model", "1")],
        }
        for i in VOTES
    ]


SHAPES = {
    "wide": {"a.csv": WIDE},
    "wide with initials": {"a.csv": WIDE.replace("anna,ben,cem", "X,Y,Z")},
    "wide with the row numbers last": {
        "a.csv": "anna,ben,cem,\n" + "".join(f"{','.join(VOTES[i])},{i}\n" for i in VOTES)
    },
    "wide with other columns": {
        "a.csv": ",Text,anna,ben,cem,Gold,Kommentar,Alter\n"
        + "".join(f"{i},Satz {i},{','.join(VOTES[i])},1,gut,40\n" for i in VOTES)
    },
    "one file each, in any order": {
        f"{name}.csv": "Nr;Bewertung\n"
        + "".join(f"{i}.0;{v}\n" for i, rater, v in CELLS[::step] if rater == name)
        for name, step in zip(RATERS, (1, -1, 1), strict=True)
    },
    "one folder each": {
        f"{name}/x.csv": "id,label\n" + "".join(f"{i},{v}\n" for i, r, v in CELLS if r == name)
        for name in RATERS
    },
    "a repeated row and a rater in capitals": {"a.csv": LONG + "1,ANNA,-1\n"},
    "Label Studio JSON": {"a.json": json.dumps(label_studio_tasks())},
    "Label Studio JSON-MIN": {
        "a.json": json.dumps(
            [
                {"id": int(i), "annotator": RATERS.index(rater), "annotation_id": 1}
                | ({"tone": WORDS[v]} if v else {})
                for i, rater, v in CELLS
            ]
        )
    },
    "Label Studio CSV": {
        "a.csv": "annotation_id,annotator,id,lead_time,tone\n"
        + "".join(f'1,"{rater}",{i},2,"{WORDS[v]}"\n' for i, rater, v in CELLS)
    },
}


def figures(*arguments):
    out = io.StringIO()
    call_command("agreement", *map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
    result = json.loads(out.getvalue())
    return {key: value for key, value in result.items() if key not in ("pairs", "per_rater")}


@pytest.fixture
def run(tmp_path):
    def run(files, *options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return figures(*(tmp_path / name for name in files), *options)

    return run


def test_counts_and_gold_of_a_long_table(run):
    result = run({"a.csv": LONG})
    assert (result["items"], result["raters"], result["abstentions"]) == (5, 3, 2)
    assert result["gold"] == {"negative": 1, "neutral": 1, "positive": 1}
    assert (result["required"], result["unresolved"]) == (3, 2)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_figures_of_the_long_table(run, shape):
    assert run(SHAPES[shape]) == run({"long.csv": LONG})


def test_the_required_number_can_be_set(run):
    assert run({"a.csv": LONG}, "--required=5")["unresolved"] == 4


def test_blanks_in_a_pool_are_not_abstentions_and_a_few_shared_items_set_no_bar(run):
    rows = [[str(i)] + ["-1" if (r - i) % 9 < 3 else "" for r in range(9)] for i in range(30)]
    table = [["id", *(f"p{r}" for r in range(9))], *rows, ["30"] + ["1"] * 9]
    result = run({"a.csv": "\n".join(map(",".join, table))})
    assert (result["required"], result["abstentions"], result["unresolved"]) == (3, 0, 0)


def test_a_mark_in_unsure_beats_the_label_but_false_is_no_mark(run):
    result = run({"a.csv": "id,rater,label,unsicher\n1,a,-1,x\n1,b,-1,FALSE\n1,c,-1,0\n"})
    assert result["abstentions"] == 1


def test_a_rater_who_never_said_negative_follows_the_others_coding(run):
    files = {"a.csv": "id,label\n1,-1\n2,0\n3,1\n", "b.csv": "id,label\n1,0\n2,0\n3,1\n"}
    assert run(files)["gold"] == {"negative": 0, "neutral": 1, "positive": 1}
    with pytest.raises(CommandError, match=r"b\.csv: the labels could be coded"):
        run(files | {"c.csv": "id,label\n1,0\n2,1\n3,2\n"})


def test_raters_columns_can_be_listed(run):
    table = "id,label,anna,ben\n1,1,-1,-1\n2,1,0,0\n"
    with pytest.raises(CommandError, match="--raters"):
        run({"a.csv": table})
    assert run({"a.csv": table}, "--raters=anna,ben")["alpha_nominal"] == 1


def sheet(texts):
    return "id,label,text\n" + "".join(f"{n},-1,{text}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": LONG + "1,anna,1\n"}, r"row 17: .* positive, but negative in a\.csv, row 2"),
        ({"a.csv": "text,label\nEin Satz,-1\n"}, "joined on the id, never on the text"),
        ({"a.csv": ",rater,label\n1,a,-1\n2,b,-1\n"}, "numbers the rows"),
        ({"a.csv": LONG + ",anna,1\n"}, "row 17: there is a label but no id"),
        ({"a.csv": LONG + "NaN,anna,1\n"}, "row 17: there is a label but no id"),
        ({"a.csv": LONG + "6,,1\n"}, "row 17: there is a label but no rater"),
        ({"a.csv": WIDE + "6,postiv,1,1\n"}, 'row 7: "postiv" is not a label'),
        ({"a.csv": "id,anna,ben\n1,-1,gut\n2,0,schlecht\n3,1,1\n"}, '"gut" is not a label'),
        ({"a.csv": "id,anna,ben,ben\n1,-1,0,1\n"}, '"ben" rates id "1"'),
        ({"a.csv": "id,anna,\n1,-1,0\n"}, "column 3 holds labels and has no header"),
        ({"a.csv": "id,label\n007,-1\n", "b.csv": "id,label\n7,-1\n"}, 'written "007"'),
        ({"a.csv": sheet("abcd"), "b.csv": sheet("dcba")}, "must mean the same items"),
        ({"a.csv": "id,label\n1,\n"}, "There is no label"),
        ({"a.json": '[{"data": {}, "annotations": [3]}]'}, "not as Label Studio writes"),
    ],
)
def test_what_could_be_misread_is_refused(run, files, message):
    with pytest.raises(CommandError, match=message):
        run(files)


@pytest.mark.parametrize(
    ("folder", "counts", "coefficients", "gold"),
    [
        ("crowd_sourced", (1158, 26, 1137, 10, 783), (0.7607, 0.8473, 0.7637), [314, 455, 379]),
        ("gerpt2_generated", (378, 17, 362, 10, 143), (0.5349, 0.6968, 0.5373), [121, 133, 114]),
    ],
)
def test_the_thesis_files_give_the_recomputed_figures(thesis, folder, counts, coefficients, gold):
    result = figures(*sorted(thesis.glob(f"data/annotated_data_raw/{folder}*/*")))
    names = ("items", "abstentions", "fleiss_items", "unresolved", "unanimous")
    assert tuple(result[name] for name in names) == counts
    names = ("alpha_nominal", "alpha_ordinal", "fleiss_kappa")
    assert tuple(round(result[name], 4) for name in names) == coefficients
    assert list(result["gold"].values()) == gold


@pytest.mark.parametrize(("third", "unfinished"), [("", 1), ("3,cem,unsure\n", 0)])
def test_an_item_that_stopped_at_its_majority_brings_a_warning(tmp_path, third, unfinished):
    path, out, notes = tmp_path / "ratings.csv", io.StringIO(), io.StringIO()
    rows = "1,anna,1\n1,ben,1\n1,cem,0\n2,anna,0\n2,ben,-1\n3,anna,0\n3,ben,0\n"
    path.write_text(f"id,rater,label\n{rows}{third}")
    call_command("agreement", str(path), "--json", stdout=out, stderr=notes)
    assert json.loads(out.getvalue())["unfinished"] == unfinished
    assert ("provisional: 1 of their 3 items" in notes.getvalue()) == bool(unfinished)
