import os

import pytest

from tests import postgresql


@pytest.mark.skipif(bool(os.environ["DATABASE_URL"]), reason="Already running on PostgreSQL.")
def test_the_database_tests_pass_on_postgresql_too():
    if not postgresql.programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    assert postgresql.run_pytest("-q", "-m", "both_databases", "-p", "no:cacheprovider") == 0
