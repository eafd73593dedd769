"""Writing a file or a folder so that it appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studies.core.errors import InputError


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Gives a path to fill, which takes the target's name once the block has succeeded."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as folder:
            yield (draft := Path(folder) / "draft")
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from error
