import logging

from leadgen.logs import RateLimitFilter


def make_record(error, at):
    return logging.makeLogRecord({"msg": "Failed: %s", "exc_info": (type(error), error, None), "created": at})


def test_a_fault_that_goes_on_is_logged_once_a_minute():
    repeats = RateLimitFilter()
    assert [at for at in range(130) if repeats.filter(make_record(OSError(at), at))] == [0, 60, 120]
    assert repeats.filter(make_record(ValueError(), 130))
