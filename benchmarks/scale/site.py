"""The installation under test, started as its operator starts it."""

import filecmp
import resource
import subprocess
import sys
import time
from contextlib import suppress

import urllib3

from benchmarks.scale.sizes import LARGE
from harness.roles import get_role_cpu_seconds
from harness.stack import CHECKOUT, Stack

# bin/start compares two files and then runs `manage.py up`. Where they differ it would install packages first.
_INSTALLED = CHECKOUT / ".venv/requirements.txt"
IS_SET_UP = _INSTALLED.exists() and filecmp.cmp(_INSTALLED, CHECKOUT / "requirements.txt")
START = [CHECKOUT / "bin/start"] if IS_SET_UP else [sys.executable, CHECKOUT / "manage.py", "up"]


class Site(Stack):
    def time_startup(self) -> float:
        """Start it, and return the seconds until the first landing page."""
        start_time = time.perf_counter()
        with self.log.open("ab") as log:
            command = [*START, "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        while self.process.poll() is None:
            with suppress(urllib3.exceptions.HTTPError):
                if urllib3.request("GET", f"{self.url}/{LARGE}/", retries=False, timeout=60).status == 200:
                    return time.perf_counter() - start_time
            time.sleep(0.05)
        raise SystemExit(self.log.read_text())

    def get_cpu_seconds(self, *roles: str) -> float:
        return get_role_cpu_seconds(self.process.pid, *roles)

    def time_command(self, *arguments: object) -> tuple[float, float]:
        """The wall time and the CPU time of a whole command."""
        start_time, cpu_seconds = time.perf_counter(), _get_child_cpu_seconds()
        self.run_command(*arguments)
        return time.perf_counter() - start_time, _get_child_cpu_seconds() - cpu_seconds


def _get_child_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
