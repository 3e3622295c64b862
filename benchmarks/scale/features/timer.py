"""Requests, commands and jobs, each timed into a row of the report."""

import time
from collections.abc import Callable
from itertools import count
from statistics import median
from typing import Any
from urllib.parse import urlencode

import urllib3
from bs4 import BeautifulSoup
from django.db.models import Exists, OuterRef

from benchmarks.scale.report import Report, format_duration
from benchmarks.scale.site import Site
from benchmarks.scale.sizes import ADMIN, LARGE, PASSWORD
from harness.stack import wait_until
from landing.campaigns.models import Campaign
from landing.jobs.models import Job
from landing.reports.models import SaleOrigin
from landing.sales.models import ChangedLead, PendingStage, Sale

RUN_COUNT = 5
REQUEST_TARGET_SECONDS = 0.3

type Fields = dict[str, Any]


class Timer:
    def __init__(self, site: Site, report: Report) -> None:
        self.site, self.report, self.campaign = site, report, Campaign.objects.get(slug=LARGE)
        self._headers, self._numbers = site.sign_in(ADMIN, PASSWORD), count()
        self._csrf_token = self.read_form("/admin/password_change/")["csrfmiddlewaretoken"][0]

    def send_request(self, path: str, fields: Fields | None = None, expected_status: int = 200) -> Any:
        """GET `path` as the admin, or POST `fields` to it. A value is text, a list of texts, or (name, bytes)."""
        options: dict[str, Any] = {"headers": self._headers, "redirect": False, "timeout": 120, "retries": False}
        if fields is not None:
            fields = fields | {"csrfmiddlewaretoken": self._csrf_token}
            pairs = [(name, each) for name, value in fields.items() for each in _list_values(value)]
            if any(isinstance(value, tuple) for _, value in pairs):
                options["fields"] = pairs
            else:
                options["body"] = urlencode(pairs)
                options["headers"] = self._headers | {"Content-Type": "application/x-www-form-urlencoded"}
        response = urllib3.request("GET" if fields is None else "POST", self.site.url + path, **options)
        assert response.status == expected_status, (path, response.status, _find_errors(response.data))
        return response

    def read_form(self, path: str) -> Fields:
        """Return what a browser would submit with the largest POST form of the page."""
        page = BeautifulSoup(self.send_request(path).data, "html.parser")
        for template in page.select("template"):
            template.decompose()
        form, fields = max(page.select("form[method=post]"), key=lambda form: len(form.select("[name]"))), {}
        for control in form.select(":is(input, select, textarea)[name]:not([disabled], [type=file], [type=submit])"):
            if control.name == "select":
                value = (control.select_one("[selected]") or control.option or {}).get("value", "")
            elif control.get("type") in ("checkbox", "radio"):
                value = control.get("value", "on") if control.has_attr("checked") else None
            else:
                value = control.get("value", control.text.removeprefix("\n"))
            if value is not None:
                fields.setdefault(control["name"], []).append(value)
        return fields

    def time_call(self, name: str, call: Callable[[int], object], run_count: int = RUN_COUNT) -> None:
        """`call` gets a new number each time."""
        times = [_measure_seconds(call, next(self._numbers)) for _ in range(run_count)]
        self.report.add_duration(name, median(times), REQUEST_TARGET_SECONDS, f"first {format_duration(times[0])}")

    def time_screen(self, name: str, path: str) -> None:
        self.time_call(f"admin: {name}", lambda number: self.send_request(path))

    def time_post(self, name: str, path: str, fields: Fields, status: int = 302, run_count: int = 1) -> None:
        self.time_call(f"admin: {name}", lambda number: self.send_request(path, fields, status), run_count)

    def time_job(self, name: str, path: str, fields: Fields) -> None:
        """Time the request, and then the job that it started."""
        start_time, last_job = time.perf_counter(), Job.objects.order_by("pk").last()
        self.time_post(f"{name}, the request", path, fields)
        if (job := Job.objects.order_by("pk").last()) != last_job:  # A small one is done in the request.
            wait_until(lambda: not Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).exists(), 1800)
            job.refresh_from_db()
            assert job.state == Job.State.DONE, job.result
            self._add_long_row(f"job: {name}", time.perf_counter() - start_time, job.result["summary"])

    def time_command(self, *arguments: object) -> None:
        start_time = time.perf_counter()
        output = self.site.run_command(*arguments).stdout
        name = " ".join(getattr(argument, "name", str(argument)) for argument in arguments)
        self._add_long_row(f"command: {name}", time.perf_counter() - start_time, output)

    def _add_long_row(self, name: str, seconds: float, output: str) -> None:
        details = output.partition("\n")[0][:70]
        if (follow_up_seconds := _measure_seconds(wait_until, is_followed_up, 1800)) > 1:
            details += f"; stages and attribution {format_duration(follow_up_seconds)} later"
        self.report.add_row(name, format_duration(seconds), details=details)


def is_followed_up() -> bool:
    has_origin = Exists(SaleOrigin.objects.filter(pk=OuterRef("person")))
    without_origin = Sale.objects.filter(~has_origin, status=Sale.Status.WON, lead__isnull=False)
    return not (PendingStage.objects.exists() or ChangedLead.objects.exists() or without_origin.exists())


def _measure_seconds(function: Callable[..., object], *arguments: object) -> float:
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


def _list_values(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _find_errors(html: bytes) -> list[str]:
    nodes = BeautifulSoup(html, "html.parser").select(".problem, .refused, .errorlist")
    return [node.text for node in nodes if node.text]
