from annotation.batches.batch import change_rules
from annotation.models import Rater, Rating
from audit.correction.corrections import correct_audit
from audit.correction.samples import send_to_rating
from tests.world import SECRET


def populate(world):
    sample = send_to_rating(world.objects["audit"], required=1)
    rater = Rater.objects.create(study=world.study, name=f"{SECRET} of the sample")
    items = sample.batch.items.all()
    Rating.objects.bulk_create(Rating(item=item, rater=rater, label=0) for item in items)
    change_rules(sample.batch, is_open=False)
    world.parameters["sample"] = sample.pk
    world.parameters["correction"] = correct_audit(sample).pk
