"""A place for the tests' databases where a commit waits for no disk, if the machine has one."""

import os
import shutil
from pathlib import Path

_SHARED = Path("/dev/shm")
_HAS_ROOM = os.access(_SHARED, os.W_OK) and shutil.disk_usage(_SHARED).free > 2**31
IN_MEMORY = _SHARED if _HAS_ROOM else None
