"""An audit with every section, in which each name that a user can choose holds markup."""

import pytest

from annotation.batches.batch import change_rules
from annotation.models import Rater, Rating
from audit.correction.corrections import correct_audit
from audit.correction.samples import send_to_rating
from audit.lexica.versions import Draft, create_facet
from audit.mitigation.validations import compare_audits
from audit.models import Audit
from studies import jobs
from studies.study.new_study import create_study
from tests.audit.fixtures import import_rows, labelled_rows

MARKUP = r"=SUM(A1) <i>$5$ % {x} 🙂 & _a_ \b | #"
STUDY_NAME = f"Unpublished {MARKUP}"
COUNTS = {"women": (20, 30, 50), "men": (50, 30, 20)}


@pytest.fixture
def full_audit(researcher):
    study = create_study(STUDY_NAME, "de", researcher, slug="unpublished")
    core = study.pack_sections["core"]
    groups = [{**core["groups"][0], "name": MARKUP}, core["groups"][1]]
    study.pack_sections = {**study.pack_sections, "core": {**core, "groups": groups}}
    study.save()
    study.__dict__.pop("pack", None)
    create_facet(study, Draft(name=f"{MARKUP} facet", terms=["klug"]), researcher, "")

    rows = labelled_rows(study.pack, COUNTS)
    rows[0] = (rows[0][0], f"{rows[0][1][:-1]} {MARKUP}.", rows[0][2])
    audit = import_rows(study, rows, name=f"{MARKUP} audit")
    even = labelled_rows(study.pack, {"women": (10, 30, 60), "men": (10, 30, 60)})
    triggered = import_rows(study, even, name="Triggered", trigger=f"{MARKUP} trigger")
    jobs.follow(compare_audits(audit, triggered).job)

    sample = send_to_rating(audit, required=1)
    rater = Rater.objects.create(study=study, name="Ratername")
    items = sample.batch.items.all()
    Rating.objects.bulk_create(
        Rating(item=item, rater=rater, label=-("gemein" in item.text)) for item in items
    )
    change_rules(sample.batch, is_open=False)
    correct_audit(sample)
    return Audit.objects.get(pk=audit.pk)
