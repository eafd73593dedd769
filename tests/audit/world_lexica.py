from audit.lexica.versions import Draft, create_facet
from tests.world import SECRET


def populate(world):
    lexicon = create_facet(world.study, Draft(name=SECRET, terms=[SECRET]), world.owner, SECRET)
    world.parameters["lexicon"] = lexicon.pk
