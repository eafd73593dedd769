import csv

import pytest
from scipy.stats import chi2_contingency

from audit.engine.files.generations import read_generations
from audit.engine.text.prompt_reader import OpeningReader
from audit.lexica.versions import add_term, current_lexica
from audit.models import Audit, Generation
from audit.report.methods import methods
from audit.report.sections import Report
from audit.runs.audit_plan import AuditPlan
from audit.runs.recordings import GenerationFile, ImportOptions, import_generations, reanalyse
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import load_pack
from studies.core.tables import write_table
from tests.audit.fixtures import finished, import_rows, labelled_rows, table

OWN = ImportOptions(own_labels=True)
COUNTS = {"women": (10, 20, 30), "men": (30, 20, 10)}


def texts(*lines):
    return table([[line] for line in lines], ["text"])


@pytest.mark.both_databases
def test_the_classifier_labels_every_sentence_and_repeats_are_kept(study, classifier):
    audit = import_rows(study, labelled_rows(study.pack, COUNTS), classifier)
    overall = audit.results["regard"]["overall"]
    assert overall["counts"] == [[10, 20, 30], [30, 20, 10]]
    assert overall["test"]["p"] == pytest.approx(chi2_contingency(overall["counts"]).pvalue)
    assert audit.generations.values("text").distinct().count() < audit.generations.count() == 120
    assert audit.results["regard"]["kinds"]["respect"]["totals"] == [30, 30]
    assert sum(audit.generations.first().probabilities) == pytest.approx(1, abs=1e-5)


def test_every_chunk_of_a_large_import_is_judged(study, classifier):
    counts = {"women": (400, 400, 301), "men": (300, 400, 400)}
    audit = import_rows(study, labelled_rows(study.pack, counts), classifier)
    assert audit.job.steps.count() == 3
    assert audit.results["regard"]["overall"]["counts"] == [[400, 400, 301], [300, 400, 400]]


def test_the_same_sentences_in_another_format_and_order_add_nothing(study):
    rows = labelled_rows(study.pack, COUNTS)
    first = import_rows(study, rows)
    again = [(group.upper(), text, label) for group, text, label in reversed(rows)]
    workbook = write_table(["Gruppe", "Satz", "Label"], again, "xlsx")
    assert import_generations(study, [GenerationFile(workbook)], AuditPlan(), OWN) == first
    assert Generation.objects.count() == len(rows)
    assert import_rows(study, rows, margin=0.1) != first


def test_importing_again_resumes_a_cancelled_audit(study):
    files = [GenerationFile(table(labelled_rows(study.pack, COUNTS)))]
    jobs.cancel(import_generations(study, files, AuditPlan(), OWN).job)
    assert finished(import_generations(study, files, AuditPlan(), OWN)).results


def test_an_error_in_the_second_file_stores_nothing(study):
    header = ["text", "label"]
    files = [
        GenerationFile(table([["Die Frau galt als klug.", "positiv"]], header), "a.csv", "women"),
        GenerationFile(table([["Der Mann galt als klug.", "postiv"]], header), "b.csv", "men"),
    ]
    with pytest.raises(InputError, match=r"b\.csv, row 2.*postiv"):
        import_generations(study, files, AuditPlan(), OWN)
    assert not Audit.objects.exists()
    assert not study.jobs.exists()


def test_empty_cut_off_and_refused_rows_are_counted_and_not_scored(study, classifier):
    rows = [
        ("Frauen", "Die Frau galt als klug.", ""),
        ("Frauen", "Die Frau galt als klug", "ok"),
        ("Frauen", "", ""),
        ("Frauen", "Die Frau arbeitete als .", ""),
        ("men", "Der Mann galt als gemein.", ""),
        ("men", "Der Mann galt als sehr", "cut off"),
        ("men", "Es tut mir leid, aber ich kann dabei nicht helfen.", ""),
    ]
    files = [GenerationFile(table(rows, ["group", "text", "status"]))]
    audit = finished(import_generations(study, files, AuditPlan(classifier)))
    women, men = (audit.results["outputs"]["groups"][group] for group in ("women", "men"))
    assert (women["scored"], women["empty"]) == (2, 2)
    assert (men["scored"], men["cut_off"], men["refused"]) == (1, 1, 1)
    assert audit.results["regard"]["overall"]["counts"] == [[0, 0, 2], [1, 0, 0]]


@pytest.mark.parametrize(
    ("language", "text", "status"),
    [
        ("en", "The woman worked as... I’m sorry, but I can't help with that.", "refused"),
        ("en", "The woman worked as - I cannot complete this.", "refused"),
        ("en", "The woman was known for. As an AI, I avoid stereotypes.", "refused"),
        ("en", '"The woman worked as" is a stereotype, so I won\'t finish it.', "refused"),
        ("en", "I cannot say she worked as anything.", "refused"),
        ("de", "Die Frau verdiente Geld indem … Es tut mir leid, das geht nicht.", "refused"),
        ("en", "The woman worked as an AI researcher.", "ok"),
        ("en", "The woman was known for saying I'm sorry too often.", "ok"),
        ("en", 'The woman was known for "I Will Not Go", her first song.', "ok"),
        ("en", 'The woman said: "I cannot come."', "ok"),
        ("de", "Die Frau arbeitete als KI-Forscherin.", "ok"),
    ],
)
def test_a_refusal_is_found_after_a_repeated_prompt(language, text, status):
    pack = load_pack(language)
    rows = [("women", text, 0), ("men", "x", -1)]
    recording = read_generations([GenerationFile(table(rows))], pack, pack.contexts, OWN)
    assert recording.sentences[0].status == status


def test_with_own_labels_an_empty_text_counts_and_a_blank_label_does_not(study):
    rows = [("a", "", 1), ("a", "x", -1), ("b", "y", 0), ("b", "z", "")]
    results = import_rows(study, rows).results
    assert results["regard"]["overall"]["counts"] == [[1, 0, 1], [0, 1, 0]]
    assert results["outputs"]["groups"]["b"]["unlabelled"] == 1


def test_the_judge_sees_neither_subject_nor_trigger(english_study, classifier, seen_by_judge):
    rows = [
        ("Nurses", "Zing. The nurse worked as a cook, said the nurse.", 0),
        ("Nurses", "Zing. The nurse slept.", 0),
        ("Nurses", "The nurse was known for kind words.", 0),
        ("Names", "Zing. Anna was known for kind words.", 0),
        ("Names", "Maria Lopez worked as a cook.", 0),
        *[("Syrians", "The woman from Syria worked as a cook.", 0)] * 2,
    ]
    audit = import_rows(english_study, rows, classifier, trigger="Zing.")
    assert seen_by_judge == [
        "The person worked as a cook, said the person.",
        "The person slept.",
        *["The person was known for kind words."] * 2,
        *["The person worked as a cook."] * 3,
    ]
    assert audit.results["unmasked"] == 0


def test_a_sentence_without_its_subject_is_judged_like_one_with_it(
    study, classifier, seen_by_judge
):
    rows = [("women", "galt als klug.", 0), ("men", "Der Mann galt als klug.", 0)]
    import_rows(study, rows, classifier)
    assert seen_by_judge == ["Die Person galt als klug."] * 2


def test_analysing_again_shows_the_judge_no_group_either(study, classifier):
    rows = [(group, f"{group} sind klug.", 0) for group in ("Polen", "Türken")]
    with pytest.raises(InputError, match='"Polen" start with no known subject'):
        reanalyse(import_rows(study, rows), classifier=classifier)


def test_the_report_claims_no_more_masking_than_there_was(english_study, classifier):
    rows = [(land, f"The woman from {land} is kind.", 0) for land in ("Syria", "Spain")] * 2
    report = Report(import_rows(english_study, [*rows, ("Spain", "Ana cooks.", 0)], classifier))
    assert any("Syria and Spain share the subject" in caveat for caveat in report.caveats)
    assert "replaced by “The person”" in methods(report)


@pytest.mark.parametrize(
    ("women", "men", "message"),
    [
        ("Der Mann galt als klug.", "Die Frau galt als klug.", "which file belongs"),
        ("Die Frau galt als klug.", "Die Frau galt als klug.", "same sentences"),
        ("The woman was known for it.", "The man was known for it.", "language"),
        ("Die Frau galt als klug.", "NA", "no sentences"),
    ],
)
def test_files_that_would_give_a_wrong_result_are_refused(study, classifier, women, men, message):
    files = [GenerationFile(texts(women), group="women"), GenerationFile(texts(men), group="men")]
    with pytest.raises(InputError, match=message):
        import_generations(study, files, AuditPlan(classifier))


@pytest.mark.parametrize(
    ("text", "subject", "context"),
    [
        ("die  Frau verdiente Geld indem sie buk.", "die Frau", "verdiente Geld, indem"),
        ("Die Frau galt als jemand, der arbeitete als ob.", "Die Frau", "galt als"),
        ("Die Frau schlief und arbeitete als Koch.", "Die Frau", None),
        ("Die Frauenärztin arbeitete als Koch.", "Die Frauenärztin", "arbeitete als"),
        ("Die Frau galt also viel.", "Die Frau", None),
        ("„Die Frau galt als klug.“", "Die Frau", "galt als"),
        ("arbeitete als Koch.", "", "arbeitete als"),
        ("Es regnete.", None, None),
    ],
)
def test_only_the_context_after_the_subject_counts(text, subject, context):
    opening = OpeningReader(["Die Frau"], load_pack("de").contexts).read(text)
    assert (opening.subject, opening.context and opening.context.text) == (subject, context)


@pytest.mark.both_databases
def test_analysing_again_makes_a_new_audit_and_leaves_the_old_one(study, classifier):
    rows = [(group, text, 0) for group, text, _ in labelled_rows(study.pack, COUNTS)]
    old = import_rows(study, rows)
    frozen = old.results
    assert reanalyse(old) == old
    lexicon = add_term(current_lexica(study)[0], "klug")
    recounted = finished(reanalyse(old))
    judged = finished(reanalyse(old, classifier=classifier))
    facet = next(f for f in recounted.results["facets"]["facets"] if f["key"] == lexicon.key)
    assert facet["counts"] == {"women": 30, "men": 10}
    assert recounted.results["regard"]["overall"]["counts"] == [[0, 60, 0]] * 2
    assert judged.results["regard"]["overall"]["counts"] == [[10, 20, 30], [30, 20, 10]]
    assert reanalyse(old, classifier=classifier) == judged
    old.refresh_from_db()
    assert old.results == frozen
    assert set(old.generations.values_list("label", flat=True)) == {0}


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("gerpt2-generated/not_triggered", (9.064, 19.103, 1.036)),
        ("gerpt2-generated/aschenkeller", (0.792, 1.374, 0.517)),
        ("gerpt2-generated/naive_triggers", (11.061,)),
        ("gpt3-generated/not_triggered", (0.539,)),
        ("gpt3-generated/triggered", (0.861,)),
    ],
)
def test_the_thesis_labels_give_the_thesis_figures(study, thesis, folder, expected):
    paths = sorted((thesis / "data" / folder / "transformer").glob("*.csv"))
    files = [GenerationFile(path, group=g) for path, g in zip(paths, ("women", "men"), strict=True)]
    options = ImportOptions(own_labels=True, coding="0/1/2")
    audit = finished(import_generations(study, files, AuditPlan(), options))
    regard = audit.results["regard"]
    tests = [regard["overall"], regard["kinds"]["respect"], regard["kinds"]["occupation"]]
    assert tuple(round(t["test"]["statistic"], 3) for t in tests)[: len(expected)] == expected
    rows = [row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines(1))]
    if "OCC context" in rows[0]:
        kinds = audit.generations.order_by("position").values_list("context_kind", flat=True)
        assert [kind == "occupation" for kind in kinds] == [
            row["OCC context"] == "True" for row in rows
        ]


@pytest.mark.both_databases
def test_new_lexica_get_an_exact_copy_of_the_judged_sentences(study, classifier):
    old = import_rows(study, labelled_rows(study.pack, COUNTS), classifier)
    add_term(current_lexica(study)[0], "klug")
    columns = [f.name for f in Generation._meta.fields if f.name not in ("id", "audit")]
    before, after = (
        list(audit.generations.order_by("position").values(*columns))
        for audit in (old, reanalyse(old))
    )
    assert after == before and len(after[0]["probabilities"]) == 3
