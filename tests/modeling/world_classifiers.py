from modeling.judges.labellings import start_labelling, typed
from studies import jobs
from tests.world import SECRET


def populate(world):
    classifier = world.request.getfixturevalue("ready_classifier")(world.study, name=SECRET)
    labelling = start_labelling(typed(classifier, [f"Die Frau galt als {SECRET}."], []))
    jobs.follow(labelling.job)
    world.objects["classifier"] = classifier
    world.parameters |= {"classifier": classifier.pk, "labelling": labelling.pk}
