"""`python -m tests.postgresql …` runs pytest on throwaway PostgreSQL and Redis servers."""

import os
import subprocess
import sys

from benchmarks.servers import PostgreSQL, Redis, running
from tests.forks import PYTHON
from tests.memory import IN_MEMORY


def run_pytest(*arguments):
    with running(PostgreSQL, IN_MEMORY) as postgresql, running(Redis) as redis:
        urls = {
            "REGARDLAB_TEST_DATABASE_URL": postgresql.url,
            "REGARDLAB_TEST_REDIS_URL": redis.url,
        }
        # In a fork, some libraries that are also plugins were imported before pytest.
        command = [PYTHON, "-m", "pytest", "-Wignore::pytest.PytestAssertRewriteWarning"]
        return subprocess.call([*command, *arguments], env=os.environ | urls)


if __name__ == "__main__":
    sys.exit(run_pytest(*sys.argv[1:]))
