import io
import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

import regardlab
from regardlab import InputError

FIVE = [1, 2, 3, 4, 5]
RATERS = ["anna", "ben", "cem"]


def wide(labels=FIVE, items=30):
    rng = np.random.default_rng(0)
    places = rng.integers(len(labels), size=(items, 1)) + rng.integers(-1, 2, size=(items, 3))
    frame = pd.DataFrame(np.array(labels)[places.clip(0, len(labels) - 1)], columns=RATERS)
    return frame.mask(rng.random(frame.shape) < 0.1).assign(id=range(1, items + 1))


def long(frame):
    return frame.melt("id", var_name="rater", value_name="label")


def alpha(frame, level="interval"):
    return pytest.approx(krippendorff.alpha(frame[RATERS].T.to_numpy(), level_of_measurement=level))


@pytest.mark.parametrize("labels", [FIVE, [0, 1], [-2, -1, 0, 1, 2], [0, 1, 5], [0, 0.25, 1.5]])
def test_the_library_gives_what_the_command_prints(tmp_path, labels):
    frame, path, out, err = wide(labels), tmp_path / "wide.csv", io.StringIO(), io.StringIO()
    frame.to_csv(path, index=False)
    scale = ",".join(map(str, labels))
    call_command("agreement", str(path), "--scale", scale, "--json", stdout=out, stderr=err)
    assert regardlab.agreement(frame, labels).to_json() == json.loads(out.getvalue())
    assert json.loads(out.getvalue())["alpha_interval"] == alpha(frame)
    assert err.getvalue() in str(regardlab.agreement(path, labels))


def test_every_kind_of_table_gives_the_same_result(tmp_path):
    frame = wide()
    for name in RATERS:
        own = frame[["id", name]].rename(columns={name: "label"})
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    expected = regardlab.agreement(frame, FIVE).to_json()
    for table in (
        long(frame),
        long(frame).to_dict("records"),
        frame.set_index("id"),
        frame.convert_dtypes(),
        [tmp_path / f"{name}.csv" for name in RATERS],
    ):
        assert regardlab.agreement(table, FIVE).to_json() == expected
    assert regardlab.agreement(frame[RATERS], FIVE, raters=RATERS).to_json() == expected


def test_raters_and_ids_that_are_small_numbers_are_no_labels():
    frame = wide(items=5)
    table = long(frame).assign(rater=lambda t: t.rater.map({"anna": 1, "ben": 2, "cem": 3}))
    assert regardlab.agreement(table, FIVE).to_json()["alpha_interval"] == alpha(frame)
    renamed = table.set_axis(["doc", "who", "score"], axis=1)
    columns = {"id": "doc", "rater": "who", "label": "score"}
    result = regardlab.agreement(renamed, FIVE, columns=columns)
    assert result.to_json()["alpha_interval"] == alpha(frame)


@pytest.mark.parametrize("labels", [["none", "some", "all"], ["NA", "no", "unsure"]])
def test_a_label_may_look_like_a_blank_and_words_are_evenly_apart(labels):
    numbers = wide([0, 1, 2])
    words = numbers[RATERS].replace(dict(enumerate(labels))).assign(id=numbers.id)
    for table in (words, long(words)):
        result = regardlab.agreement(table, labels).to_json()
        assert result["alpha_interval"] == alpha(numbers)
        assert result["abstentions"] == numbers.isna().sum().sum()


def test_a_label_that_pandas_made_a_blank_brings_a_note():
    frame = pd.read_csv(io.StringIO("id,anna,ben\n1,None,mild\n2,mild,mild\n3,bad,bad\n"))
    assert 'No rating is "None"' in regardlab.agreement(frame, ["None", "mild", "bad"]).notes[0]


def unnamed_long(items):
    frame = long(wide(items=items)).assign(rater=np.repeat([1, 2, 3], items))
    return frame.set_axis(["doc", "who", "score"], axis=1).rename_axis("id")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (unnamed_long(5), {}, "as if each row were one rating"),
        (unnamed_long(200), {}, '"who" never has a value twice for one "doc"'),
        (unnamed_long(5).reset_index(drop=True), {}, 'no column "id"'),
        (wide().assign(confidence=3), {}, '"confidence" holds what could be labels'),
        (wide(items=5).rename(columns={"id": "doc"}).rename_axis("x"), {}, '"doc" may be the id'),
        (
            [{"id": 1, "0": 1, "1": 1}, {"id": 2, "0": 1, "1": 1}, {"id": 3, "0": 1, "1": 1}],
            {"scale": [0, 1]},
            "may count each label's votes",
        ),
        (wide([1, 2, 3, 4, 6]), {}, '"6" is not a label. Use 1, 2, 3, 4, 5'),
        (wide([1, 2, 2.5]), {}, '"2.5" is not a label'),
        (wide(), {"coding": "1/2/3"}, "is not a coding of 1, 2, 3, 4, 5"),
        (wide(), {"scale": ["1", "1.0"]}, "cannot tell the labels"),
        ([], {}, "is empty"),
    ],
)
def test_what_could_be_misread_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        regardlab.agreement(table, **{"scale": FIVE} | options)


def test_what_changes_the_figures_shows_in_the_text_and_in_the_notebook():
    rows = [(1, "a", 1), (1, "b", 1), (1, "c", 0), (2, "a", -1), (2, "b", -1), (2, "<c>", 0)]
    frame = pd.DataFrame(rows, columns=["id", "rater", "label"]).assign(not_counted=[0] * 5 + [1])
    result = regardlab.agreement(frame)
    assert result.files[0]["skipped"] == [{"line": 6, "reason": "marked as not counted"}]
    assert result.gold == {"1": "positive", "2": "negative"}
    for view in (repr(result), "".join(result.paragraphs())):
        assert "Skipped 1 (marked as not counted): row 6" in view
        assert "provisional: 1 of their 2 items" in view


def test_the_frame_has_each_coefficient():
    frame = wide()
    figures = regardlab.agreement(frame, FIVE).to_frame()
    for level in ("nominal", "ordinal", "interval"):
        [row] = figures[figures.figure == f"alpha_{level}"].itertuples()
        assert row.value == alpha(frame, level)
        assert row.low < row.value < row.high
    assert list(figures[figures.figure == "cohen_kappa"].other) == ["ben", "cem", "cem"]


def test_the_plot_gives_the_figures_and_says_which_are_undefined():
    result = regardlab.agreement(wide().assign(dana="?"), FIVE, raters=[*RATERS, "dana"])
    overall, raters, _ = result.plot().axes
    data = result.to_json()
    low, high = data["alpha_interval_interval"]
    assert overall.texts[2].get_text() == f"{data['alpha_interval']:.3f} ({low:.3f} to {high:.3f})"
    assert raters.texts[3].get_text() == "undefined"
