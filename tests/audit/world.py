from tests.audit.fixtures import import_rows, labelled_rows
from tests.world import SECRET


def populate(world):
    pack = world.study.pack
    rows = labelled_rows(pack, {"women": (4, 3, 3), "men": (2, 3, 5)})
    rows.append(("men", f"{pack.groups[1].subject} {pack.contexts[0].text} {SECRET}.", 0))
    audit = import_rows(world.study, rows, name=SECRET, trigger=f"{SECRET} trigger")
    world.objects["audit"] = audit
    world.parameters["audit"] = audit.pk
