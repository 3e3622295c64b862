import threading
from contextlib import ExitStack

import pytest
from django.db import OperationalError, connection

from landing.core import write_slots
from tests.support.visitors import Visitor


@pytest.fixture
def held_slots():
    with ExitStack() as slots:
        for _ in range(write_slots.MAX_CONCURRENT_WRITES):
            slots.enter_context(write_slots.acquire_write_slot())
        yield slots


def test_a_submit_behind_stalled_writes_gets_its_form_back(campaign, held_slots, monkeypatch):
    monkeypatch.setattr(write_slots, "STALL_SECONDS", 0)
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)  # The test's transaction must last.
    visitor = Visitor(campaign)
    refused = visitor.submit("ann@example.com")
    assert refused.status_code == 503
    assert 'value="ann@example.com"' in refused.text
    assert not campaign.leads.exists()
    held_slots.close()
    assert visitor.submit("ann@example.com").status_code == 200


def test_a_write_waits_until_a_slot_is_released(held_slots, monkeypatch):
    monkeypatch.setattr(write_slots, "STALL_SECONDS", 60)
    has_acquired = threading.Event()
    writer = threading.Thread(target=write_slots.acquire_write_slot()(has_acquired.set))
    writer.start()
    assert not has_acquired.wait(0.2)
    held_slots.close()
    assert has_acquired.wait(30)  # Without a notification it would wait for STALL_SECONDS.
    writer.join()


def test_a_write_that_fails_releases_its_slot():
    for _ in range(write_slots.MAX_CONCURRENT_WRITES + 1):
        with pytest.raises(OperationalError, match="disk"), write_slots.acquire_write_slot():
            raise OperationalError("disk I/O error")
