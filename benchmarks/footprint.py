"""The memory (PSS) of an idle `up` that has served some visitors, and the web server's CPU time for a submit.

    python -m benchmarks.footprint [CHECKOUT ...]

Each CHECKOUT is another version of leadgen, with its own .venv.
"""

import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import psutil

from harness.stack import CHECKOUT, Stack
from harness.web import WebVisitor

WARM_UP_COUNT, SUBMIT_COUNT = 10, 1000
IDLE_SECONDS = 10


class CheckoutStack(Stack):
    def __init__(self, home: str, checkout: Path) -> None:
        super().__init__(home, LEADGEN_TRUSTED_PROXIES="127.0.0.1")
        self.checkout = checkout

    def _build_command(self, *arguments: object) -> list[object]:
        return [self.checkout / ".venv/bin/python", self.checkout / "manage.py", *map(str, arguments)]


def open_pages(stack: Stack, numbers: range) -> dict[str, WebVisitor]:
    """Return visitors by email address, each on a network of their own."""
    visitors = {f"person{number}@example.com": WebVisitor(stack.url) for number in numbers}
    for number, visitor in zip(numbers, visitors.values(), strict=True):
        visitor.headers["X-Forwarded-For"] = f"10.{number // 250}.{number % 250}.1"
        visitor.open()
    return visitors


def submit_forms(visitors: dict[str, WebVisitor]) -> None:
    for email, visitor in visitors.items():
        assert visitor.post(email).status == 303


def measure_footprint(stack: Stack) -> tuple[float, float]:
    """Return the megabytes of all processes, and the CPU seconds of a submit."""
    submit_forms(open_pages(stack, range(WARM_UP_COUNT)))
    time.sleep(IDLE_SECONDS)
    up = psutil.Process(stack.process.pid)
    processes = [up, *up.children(recursive=True)]
    memory = sum(process.memory_full_info().pss for process in processes) / 2**20

    servers = [each for each in processes if any(row.laddr.port == stack.port for row in each.net_connections())]
    visitors = open_pages(stack, range(WARM_UP_COUNT, WARM_UP_COUNT + SUBMIT_COUNT))
    time.sleep(2)  # A faster submit looks like a script's.
    before = sum(sum(server.cpu_times()[:2]) for server in servers)
    submit_forms(visitors)
    return memory, (sum(sum(server.cpu_times()[:2]) for server in servers) - before) / SUBMIT_COUNT


if __name__ == "__main__":
    for checkout in [CHECKOUT, *(Path(argument).resolve() for argument in sys.argv[1:])]:
        with chdir(checkout), tempfile.TemporaryDirectory() as home, CheckoutStack(home, checkout) as stack:
            memory, cpu_seconds = measure_footprint(stack)
        print(f"{checkout}: {memory:.0f} MB idle, {1000 * cpu_seconds:.1f} ms a submit", flush=True)
