from annotation.gold.adjudication import rule
from annotation.gold.gold_sets import freeze_gold_set
from annotation.imports.uploads import import_ratings
from studies.core.scales import Regard
from tests.annotation.rated import wide_file
from tests.world import SECRET


def populate(world):
    name, content = wide_file("---", "000", "+++", "-0+", "-0?")
    file = name, content.replace(b"Satz", SECRET.encode())
    batch = import_ratings(world.study, f"Imported {SECRET}", [file], source=SECRET).batch
    item = batch.items.get(key="4")
    rule(item, Regard.NEUTRAL, reason=SECRET, by=world.owner)
    gold_set = freeze_gold_set(batch, by=world.owner)
    world.objects["gold_set"] = gold_set
    world.parameters = {"batch": batch.pk, "item": item.pk} | world.parameters
    world.parameters["gold_set"] = gold_set.pk
