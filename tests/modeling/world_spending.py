from modeling.models import Account
from tests.world import SECRET


def populate(world):
    account = Account.objects.create(study=world.study, name=SECRET, budget=1, currency="USD")
    account.calls.create(key="0" * 64, amount=0, answered=True, text=SECRET)
