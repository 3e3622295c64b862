from types import FrameType

import rq


class Worker(rq.Worker):
    """An RQ worker that stops at once. A job that it was running is resumed, as after a crash."""

    def subscribe(self) -> None:
        """We send workers no commands, and the thread that listens for them takes a minute to end."""

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        if self.horse_pid:
            self.kill_horse()
        raise SystemExit
