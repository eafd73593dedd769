from audit.report.share_links.tokens import revoke, share
from tests.world import SECRET


def populate(world):
    """Whoever has a live token may read the report, so the walk gets a revoked one."""
    live, revoked = (share(world.objects["audit"], SECRET, world.owner) for _ in range(2))
    revoke(revoked)
    world.parameters |= {
        "share_link": live.pk,
        "share_token": revoked.token,
        "download": "report.html",
    }
