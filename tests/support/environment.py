"""Loaded before the settings: each test process gets an empty data directory, and none of the developer's services.

With TEST_DATABASE=postgres it also gets a PostgreSQL of its own, and runs the tests that use a database.
"""

import atexit
import os
import tempfile
from contextlib import ExitStack

import pytest
from hypothesis import settings

from harness import postgres
from harness.stack import find_free_port

ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"
SERVICES = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL")
SERVICE_FIXTURES = {"chromium", "db", "redis", "stack", "transactional_db"}
INTEGRATION_DIRECTORIES = ("drills", "operations", "queues", "release", "server", "upgrade")
SLOW = ("test_drills", "test_launcher", "test_scale_out")

for name in [name for name in os.environ if name.startswith("LEADGEN_") or name in SERVICES]:
    del os.environ[name]
_until_exit = ExitStack()
os.environ["LEADGEN_HOME"] = _until_exit.enter_context(tempfile.TemporaryDirectory(prefix="leadgen-test-"))
atexit.register(_until_exit.close)  # After the first directory, so as to run before Python removes them all by itself.
if ON_POSTGRES:
    os.environ["DATABASE_URL"] = _until_exit.enter_context(postgres.run_server(find_free_port()))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Each file's tests run in one process, and so do all that share the running product. The slow groups go first."""
    if ON_POSTGRES:
        fixtures = {"db", "transactional_db", "stack"}
        items[:] = [test for test in items if test.get_closest_marker("django_db") or fixtures & {*test.fixturenames}]
    for test in items:
        test.add_marker(pytest.mark.xdist_group("stack" if "stack" in test.fixturenames else test.path.stem))
        if {"stack", "chromium"} & {*test.fixturenames}:
            test.add_marker(pytest.mark.end_to_end)
        is_integration = test.get_closest_marker("django_db") or SERVICE_FIXTURES & {*test.fixturenames}
        if not is_integration and test.path.parent.name not in INTEGRATION_DIRECTORIES:
            test.add_marker(pytest.mark.unit)
    yield
    items.sort(key=lambda test: "stack" not in test.fixturenames and test.path.stem not in SLOW)
