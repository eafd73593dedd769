"""A storage that processes can share and that, like an object store, has no local paths."""

import errno
import os
import signal
from pathlib import Path
from urllib.parse import quote

from django.core.files.base import ContentFile
from django.core.files.storage import Storage


class Bucket(Storage):
    def __init__(self, folder, fault=""):
        """`fault` strikes in the middle of each write: "full" or "killed"."""
        self._folder, self.fault = Path(folder), fault

    def _object(self, name):
        return self._folder / quote(name, safe="")

    def _open(self, name, mode="rb"):
        return ContentFile(self._object(name).read_bytes())

    def _save(self, name, content):
        data = content.read()
        self._object(name).write_bytes(data[: len(data) // 2] if self.fault else data)
        if self.fault == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return name

    def exists(self, name):
        return self._object(name).exists()

    def delete(self, name):
        self._object(name).unlink(missing_ok=True)


def bucket_setting(folder, fault=""):
    options = {"folder": str(folder), "fault": fault}
    return {"BACKEND": f"{__name__}.Bucket", "OPTIONS": options}
