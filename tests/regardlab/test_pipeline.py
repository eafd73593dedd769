from annotation.gold.gold_sets import freeze_gold_set
from annotation.imports.uploads import import_ratings
from regardlab.workspace.pipeline import next_stage, stages
from surveys.setup.configuration import create_survey
from tests.annotation.rated import wide_file


def test_the_next_step_follows_the_study(study, signed_in):
    def step():
        return next_stage(stages(study)).links[0].text

    assert step() == "Create a survey"
    create_survey(study, quota=10)
    assert stages(study)[0].standing == "0 of 10 sentences written"
    batch = import_ratings(study, "Rated", [wide_file("---", "000", "+++")]).batch
    assert stages(study)[1].standing == "9 ratings by 3 raters; 3 of 3 items fully rated"
    assert step() == "Check agreement and freeze a gold set"
    freeze_gold_set(batch)
    assert step() == "Train a classifier"
    assert "No worker is running" in signed_in.get(study.get_absolute_url()).text
