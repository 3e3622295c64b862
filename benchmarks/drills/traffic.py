"""Steady visitors, and the client's records of what each of them was told."""

import itertools
import re
import threading
import time
from dataclasses import dataclass, field

import urllib3
from urllib3.exceptions import HTTPError

from harness.web import WebVisitor, parse_hidden_fields
from landing.leads.spam import FAST_SUBMIT_SECONDS
from landing.pages.phrases import PHRASES

MAX_CONCURRENT_PAGES = 16  # so that the client cannot overload a slow machine
SUBMIT_EVERY, DOWNLOAD_EVERY = 5, 10  # Every fifth visitor submits, and every tenth downloads too.
RETRY_SECONDS = 1  # seconds until a visitor who was not thanked presses the button again
TIMEOUT_SECONDS = 120  # for all of a visitor's retries

_pool = urllib3.PoolManager(retries=False, timeout=60, maxsize=1000)


@dataclass
class VisitRecord:
    number: int
    at: float
    seconds: float = 0.0  # that the page took
    visitor: str = ""  # empty if no page came
    variant: str = ""
    thanked: bool = False
    refusals: int = 0  # 503 responses with the message, and the form with its values
    downloaded: bool = False
    unanswered: int = 0  # requests whose connection was refused or cut
    errors: list[str] = field(default_factory=list)

    @property
    def email(self) -> str:
        return f"visitor{self.number}@example.com"


class _Visitor(WebVisitor):
    def request(self, method: str, path: str, body: str | None = None) -> urllib3.BaseHTTPResponse:
        return _pool.request(method, self.url + path, body, headers=self.headers)


class Traffic:
    """While it is entered, `rate` visitors arrive each second."""

    def __init__(self, url: str, records: list[VisitRecord], rate: float) -> None:
        self._url, self._records, self._rate = url, records, rate
        self._loading = threading.Semaphore(MAX_CONCURRENT_PAGES)
        self._ended = threading.Event()
        self._spawner = threading.Thread(target=self._spawn_visitors)
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> None:
        self._spawner.start()

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._spawner.join()
        for thread in self._threads:
            thread.join()

    def _spawn_visitors(self) -> None:
        start_time = time.monotonic()
        for tick in itertools.count():
            if self._ended.wait(start_time + tick / self._rate - time.monotonic()):
                return
            if not self._loading.acquire(blocking=False):
                continue
            self._records.append(record := VisitRecord(len(self._records), time.monotonic()))
            self._threads.append(threading.Thread(target=self._run_visit, args=[record], daemon=True))
            self._threads[-1].start()

    def _run_visit(self, record: VisitRecord) -> None:
        visitor = _Visitor(self._url)
        visitor.headers["X-Forwarded-For"] = f"2001:db8:{record.number >> 16:x}:{record.number & 0xFFFF:x}::1"
        try:
            try:
                visitor.open()
            finally:
                self._loading.release()
            record.seconds, record.variant = time.monotonic() - record.at, visitor.variant
            record.visitor = parse_hidden_fields(visitor.html)["ticket"].split("~")[3]
            if record.number % SUBMIT_EVERY == 0:
                self._ended.wait(FAST_SUBMIT_SECONDS)
                _download_file(visitor, record, _submit_form(visitor, record))
        except HTTPError:
            record.unanswered += 1
        except Exception as error:
            record.errors.append(repr(error))


def _submit_form(visitor: WebVisitor, record: VisitRecord) -> str:
    """Submit until accepted, and return the redirect URL."""
    while time.monotonic() < record.at + TIMEOUT_SECONDS:
        try:
            response = visitor.post(record.email)
        except HTTPError:
            record.unanswered += 1
        else:
            if response.status == 303:
                record.thanked = True
                return response.headers["Location"]
            visitor.html = response.data.decode()
            assert response.status == 503, f"A submit got {response.status}."
            assert PHRASES["not_stored"] in visitor.html, "A refused submit got no error message."
            assert f'value="{record.email}"' in visitor.html, "A refused submit lost its values."
            record.refusals += 1
        time.sleep(RETRY_SECONDS)
    raise AssertionError("A visitor was never thanked.")


def _download_file(visitor: WebVisitor, record: VisitRecord, thanks_url: str) -> None:
    thanks = visitor.request("GET", thanks_url)
    assert thanks.status == 200, f"A thank-you page got {thanks.status}."
    if record.number % DOWNLOAD_EVERY == 0:
        file = visitor.request("GET", re.search(r'data-download href="([^"]+)"', thanks.data.decode())[1])
        assert file.data.startswith(b"%PDF"), f"A download got {file.status}."
        record.downloaded = True
