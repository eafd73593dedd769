import pytest

from annotation.batches.survey_items import send_to_rating
from annotation.gold.gold_sets import freeze_gold_set
from annotation.imports.uploads import import_items, import_ratings
from studies.core.tables import write_table
from surveys.setup.configuration import create_survey
from tests.annotation.raters import new_rater, rate_all
from tests.surveys.taking_part import ENDINGS, admit, write

CODE = "ABCD-EFGH-JKMN"


@pytest.fixture
def collected(study):
    """A survey of two participants, rated on the page, and a batch from a file with names."""
    survey = create_survey(study)
    write(admit(survey, CODE, panel_id="prolific-5f3a"), *ENDINGS[:2])
    write(admit(survey), *ENDINGS[2:4])
    batch, _ = send_to_rating(survey, required=1)
    rate_all(new_rater(study, alias="Kimberly"))
    freeze_gold_set(batch)
    votes = ["negative negative", "neutral neutral", "positive positive", "positive neutral"]
    table = [
        [f"{author}-{n}", f"Die Person sagt Satz {n}.", author, *pair.split()]
        for n, (author, pair) in enumerate(zip(["Yilmaz", "Okafor"] * 2, votes, strict=True))
    ]
    file = write_table(["id", "text", "author", "Zoe Brandt", "Annika"], table, "csv")
    named = import_ratings(study, "annika_and Zoe Brandt", [("r.csv", file)], required=2).batch
    import_items(study, named.name, [("r.csv", file)])
    freeze_gold_set(named)
    return study
