from studies import jobs
from tests.world import SECRET


def populate(world):
    job = jobs.enqueue(world.study, "tests.studies.handlers.add", {"a": 1, "b": 2}, title=SECRET)
    world.parameters |= {"study": world.study.slug, "job": job.pk}
    world.parameters |= {"membership": world.study.memberships.get().pk, "section": "core"}
    world.parameters["setup_token"] = "used-up"
