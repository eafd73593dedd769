from dataclasses import asdict

from regardlab.archive.models import Arrival
from regardlab.archive.outbound.exports import start_export
from regardlab.archive.verification.checks import EQUAL, Check, start_verification
from studies import jobs
from tests.world import SECRET


def populate(world):
    export = start_export(world.study, world.owner)
    jobs.follow(export.job)
    checks = [asdict(Check("audit", 1, SECRET, EQUAL, figures=1))]
    report = {"equal": True, "figures": 1, "differing": 0, "incomplete": 0, "checks": checks}
    start_verification(
        Arrival.objects.create(
            study=world.study, pseudonymised=True, report=report, absent_models=[SECRET]
        )
    )
    world.parameters["export"] = export.pk
