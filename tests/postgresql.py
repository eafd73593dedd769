"""`python -m tests.postgresql …` runs pytest on throwaway PostgreSQL and Redis servers."""

import os
import subprocess
import sys

from benchmarks.servers import PostgreSQL, Redis, running


def run_pytest(*arguments):
    with running(PostgreSQL) as postgresql, running(Redis) as redis:
        urls = {
            "REGARDLAB_TEST_DATABASE_URL": postgresql.url,
            "REGARDLAB_TEST_REDIS_URL": redis.url,
        }
        return subprocess.call([sys.executable, "-m", "pytest", *arguments], env=os.environ | urls)


if __name__ == "__main__":
    sys.exit(run_pytest(*sys.argv[1:]))
