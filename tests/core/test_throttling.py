import fcntl
import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import connection, transaction

from landing.core import throttling


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers")
def test_the_worker_gives_way_to_a_writer_that_is_waiting(transactional_db, monkeypatch):
    monkeypatch.setattr(throttling, "MAX_WAIT_SECONDS", 600)
    waiting, began, done = threading.Event(), threading.Event(), threading.Event()

    def record_statement(execute, sql, *rest):
        waiting.set()
        result = execute(sql, *rest)
        began.set()
        return result

    def write_concurrently():
        with closing(connection), connection.execute_wrapper(record_statement), transaction.atomic():
            done.wait(60)

    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as worker:
        worker.execute("BEGIN IMMEDIATE")
        thread = threading.Thread(target=write_concurrently)
        thread.start()
        assert waiting.wait(60)
        threading.Event().wait(0.3)  # By now it polls slowly.
        worker.commit()
        throttling.wait_for_other_writers()
        gave_way = began.is_set()
    done.set()
    thread.join()
    assert gave_way


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers")
def test_a_group_of_batches_ends_when_a_writer_waits(transactional_db, monkeypatch):
    monkeypatch.setattr(throttling, "MAX_TRANSACTION_SECONDS", 600)
    groups = throttling.iterate_transaction_groups(range(6))
    first_group = next(groups)
    assert [next(first_group), next(first_group)] == [0, 1]
    with throttling._try_lock(fcntl.LOCK_SH):
        assert list(first_group) == []
    assert [list(group) for group in groups] == [[2, 3, 4, 5]]
