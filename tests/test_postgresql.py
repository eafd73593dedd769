import os

import pytest

from benchmarks import servers
from tests import postgresql


@pytest.mark.slow(seconds=200)
@pytest.mark.skipif(bool(os.environ["DATABASE_URL"]), reason="Already running on PostgreSQL.")
def test_the_database_tests_pass_on_postgresql_and_redis_too():
    if not (servers.are_installed()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL or Redis is missing.")
    assert postgresql.run_pytest("-q", "-m", "both_databases", "-p", "no:cacheprovider") == 0
