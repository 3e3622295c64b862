import time

from hypothesis import given
from hypothesis import strategies as st

from landing.core import clock
from landing.core.celery import periodic_task

START, YEAR = 1_800_000_000, 365 * 86_400


def read_offsets(*samples):
    """For each pair of elapsed seconds and system clock error, return the error of the filtered time."""
    step_filter = clock.StepFilter(START, 0)
    return [step_filter.filter_time(START + elapsed + error, elapsed) - START - elapsed for elapsed, error in samples]


def test_a_forward_step_is_followed_only_once_it_has_lasted():
    assert read_offsets((10, YEAR), (30, 0), (700, YEAR), (1299, YEAR), (1300, YEAR)) == [0, 0, 0, 0, YEAR]


def test_a_backward_step_and_its_correction_are_followed_at_once():
    assert read_offsets((10, -3600), (30, 0), (31, 5)) == [-3600, 0, 5]


@given(st.lists(st.tuples(st.integers(0, clock.CONFIRMATION_SECONDS - 1), st.integers(-YEAR, YEAR))))
def test_short_steps_never_put_the_time_ahead(samples):
    assert max(read_offsets(*sorted(samples)), default=0) <= clock.TOLERANCE_SECONDS


def test_sweeps_are_skipped_while_the_system_clock_is_ahead(monkeypatch):
    runs = []

    @periodic_task(seconds=600)
    def record_sweep():
        runs.append("sweep")

    @periodic_task(seconds=1)
    def record_step():
        runs.append("step")

    monkeypatch.setattr(time, "time", lambda get_real_time=time.time: get_real_time() + YEAR)
    record_sweep()
    record_step()
    monkeypatch.undo()
    record_sweep()
    assert runs == ["step", "sweep"]
