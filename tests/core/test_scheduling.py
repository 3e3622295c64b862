import pytest

from landing.core import scheduling

pytestmark = pytest.mark.unit


def test_a_repeated_request_waits_for_the_interval_and_is_not_lost(monkeypatch):
    monkeypatch.setattr(scheduling, "_scheduled_tasks", set())
    monkeypatch.setattr(scheduling, "_next_times", {})
    popped = []
    for now, names in [(10.0, ["a"]), (10.1, ["a", "b"]), (10.2, []), (12.0, []), (15.0, [])]:
        monkeypatch.setattr(scheduling.time, "monotonic", lambda now=now: now)
        for name in names:
            scheduling.schedule_task(name)
        popped.append(scheduling.pop_scheduled_tasks())
    assert popped == [["a"], ["b"], [], ["a"], []]
