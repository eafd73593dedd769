"""Opening a generator. Importing this module does not import torch."""

from modeling.generators.spec import Generator, GeneratorSpec
from studies.language_packs import LanguagePack

_open: dict[tuple[GeneratorSpec, str], Generator] = {}


def open_generator(spec: GeneratorSpec, pack: LanguagePack) -> Generator:
    """Cheap to call for every chunk: a process keeps the model that it loaded last."""
    from modeling.generators.local import LocalGenerator

    if (spec, pack.code) not in _open:
        _open.clear()
        _open[spec, pack.code] = LocalGenerator(spec, pack)
    return _open[spec, pack.code]
