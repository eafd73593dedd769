"""The real settings, on a throwaway data folder and a database that other processes can open."""

import atexit
import os
import shutil
import tempfile

from tests.memory import IN_MEMORY

os.environ["REGARDLAB_HOME"] = tempfile.mkdtemp(prefix="regardlab-test-", dir=IN_MEMORY)
os.environ["DATABASE_URL"] = os.environ.get("REGARDLAB_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("REGARDLAB_TEST_REDIS_URL", "")
atexit.register(shutil.rmtree, os.environ["REGARDLAB_HOME"], ignore_errors=True)

from regardlab.settings import *  # noqa: E402, F403
from regardlab.settings import DATABASES, REGARDLAB_HOME  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": str(REGARDLAB_HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or else each test client lists all static files first.
