from annotation.batches.batch import NewItem, create_batch
from annotation.batches.check_items import add_checks
from annotation.batches.exclusion import exclude_rater
from annotation.desk.answers import rate
from annotation.raters import invitations
from tests.annotation.raters import answer, new_rater
from tests.world import SECRET


def populate(world):
    hidden = {"author": SECRET, "intended": 1, "context_kind": SECRET, "source": SECRET}
    items = [NewItem(f"{SECRET}-{n}", f"Die Person hat {n} Katzen.", **hidden) for n in range(4)]
    batch = create_batch(world.study, SECRET, items)
    add_checks(batch, "negative: Die Person stiehlt.")
    invitation = invitations.invite(world.study, SECRET)
    rater, other = (new_rater(world.study, invitation, alias=alias) for alias in ("Kim", SECRET))
    rate(other, [answer(card, -1, flagged=True, comment=SECRET) for card in rate(other).queue])
    rate(rater, [answer(rate(rater).queue[0], 0)])
    exclude_rater(other, SECRET)
    world.objects |= {"batch": batch, "rater": rater}
    world.parameters |= {
        "batch": batch.pk,
        "item": batch.items.earliest("pk").pk,
        "invitation": invitation.pk,
        "invitation_secret": invitation.secret,
        "rater": rater.pk,
        "rater_secret": rater.secret,
        "rater_token": rater.token,
    }
