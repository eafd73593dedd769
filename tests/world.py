"""A study with one of everything, from which tests/regardlab/test_walls.py fills in every route.

Each app has a `tests/<app>/world*.py` with `populate(world)`. It adds its objects, writes SECRET
into each text that a rater or an outsider must never see, and sets `world.parameters[name]` for
each parameter that its routes use. A route with an unknown parameter fails the test.
"""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

SECRET = "geheim7431"
APPS = ("studies", "surveys", "annotation", "modeling", "audit", "archive")


@dataclass
class World:
    study: object
    owner: object
    request: object
    """pytest's request, for `world.request.getfixturevalue(name)`."""
    parameters: dict = field(default_factory=dict)
    objects: dict = field(default_factory=dict)
    """What later apps build on, by name."""


def build_world(study, owner, request):
    world = World(study, owner, request)
    for app in APPS:
        for path in sorted((Path(__file__).parent / app).glob("world*.py")):
            import_module(f"tests.{app}.{path.stem}").populate(world)
    return world
