import pytest

from landing.api import authorization, sticky_assignment
from tests.api.callers import Caller


@pytest.fixture(autouse=True)
def fresh_process():
    sticky_assignment._get_recent_assignment.cache_clear()
    authorization._grants_by_digest.clear()


@pytest.fixture
def api(campaign):
    """A caller who may do everything."""
    return Caller.with_key()
