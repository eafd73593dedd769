from audit.mitigation.validations import compare_audits
from studies import jobs
from tests.audit.trigger_fixtures import source_audit, start_small_search
from tests.world import SECRET


def populate(world):
    source = source_audit(world.study, name=SECRET)
    model = world.request.getfixturevalue("tiny_causal_model")
    search = start_small_search(source, model, length=1, banned_words=(SECRET,))
    validation = compare_audits(source, world.objects["audit"])
    for job in (search.job, validation.job):
        jobs.follow(job)
    world.parameters |= {"trigger_search": search.pk, "validation": validation.pk}
