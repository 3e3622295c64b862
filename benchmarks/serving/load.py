"""One round of load on one contender, and the checks that it did the work."""

import json
import subprocess
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil
import urllib3

CONNECTIONS = 16
COUNT_TIMEOUT_SECONDS = 30  # seconds that workers get to count a round's visits
USER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36"
)


class InvalidRunError(Exception):
    """A contender did not do its job, so its speed would mean nothing."""


@dataclass
class Contender:
    name: str
    url: str
    path: str  # "{visitor}" here or in the body becomes a new id in each request
    expected: bytes  # in every good answer
    processes: list[int]  # these and their children do the work
    count_visits: Callable[[], int] | None = None  # visits so far, if a request makes one
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.method = "POST" if self.body else "GET"
        self.headers = {"User-Agent": USER_AGENT} | self.headers

    def fetch_response(self) -> bytes:
        """What one new visitor gets."""
        path, body = (text.replace("{visitor}", uuid.uuid4().hex) for text in (self.path, self.body))
        response = urllib3.request(
            self.method, self.url + path, body=body or None, headers=self.headers, redirect=False, timeout=60
        )
        if response.status not in (200, 302) or self.expected not in response.data:
            raise InvalidRunError(f"{self.name} answered {response.status}: {response.data[:300]!r}")
        return response.data

    def get_cpu_seconds(self) -> float:
        seconds = 0.0
        for parent in map(psutil.Process, self.processes):
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    seconds += sum(process.cpu_times()[:2])
        return seconds


class Round(NamedTuple):
    answered: int
    seconds: float
    p99: float  # seconds
    cpu: float  # seconds a request, in all the contender's processes, until the last visit was counted
    catch_up: float | None  # seconds from the end of the load until then

    @property
    def rate(self) -> float:
        return self.answered / self.seconds

    @property
    def counted_rate(self) -> float:
        return self.answered / (self.seconds + (self.catch_up or 0))


def run_round(contender: Contender, seconds: int) -> Round:
    contender.fetch_response()
    before = _get_stable_count(contender.count_visits) if contender.count_visits else 0
    cpu = contender.get_cpu_seconds()
    result = _run_wrk(contender, seconds)
    answered = int(result["answered"])
    if result["failed"] or not answered:
        raise InvalidRunError(f"{contender.name} failed {result['failed']:,} requests and answered {answered:,}.")

    catch_up = None
    if contender.count_visits:
        catch_up = _wait_for_count(contender.count_visits, before + answered)
    cpu = contender.get_cpu_seconds() - cpu
    if contender.count_visits:
        counted = _get_stable_count(contender.count_visits) - before
        # wrk hangs up on one last request on each connection, which the server may or may not have seen.
        if not answered <= counted <= answered + CONNECTIONS:
            raise InvalidRunError(f"{contender.name} answered {answered:,} visits and counted {counted:,}.")
    return Round(answered, result["seconds"], result["p99"], cpu / answered, catch_up)


def _run_wrk(contender: Contender, seconds: int) -> dict[str, float]:
    command = ["wrk", "--threads=1", f"--connections={CONNECTIONS}", f"--duration={seconds}s", "--timeout=10s"]
    command += [f"--header={name}: {value}" for name, value in contender.headers.items()]
    command += [f"--script={Path(__file__).with_name('request.lua')}", contender.url]
    command += ["--", contender.method, contender.path, contender.body]
    result: dict[str, float] = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    return result


def _wait_for_count(counted: Callable[[], int], total: int) -> float:
    start = time.monotonic()
    while counted() < total and time.monotonic() < start + COUNT_TIMEOUT_SECONDS:
        time.sleep(0.05)
    return time.monotonic() - start


def _get_stable_count(counted: Callable[[], int]) -> int:
    """The count, once it has stood still for longer than leadgen's counting worker sleeps."""
    earlier, now = -1, counted()
    while now != earlier:
        time.sleep(0.7)
        earlier, now = now, counted()
    return now
