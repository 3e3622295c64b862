"""What visitors and other programs call."""

import time
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

import urllib3

from benchmarks.scale.features.timer import RUN_COUNT, Timer
from benchmarks.scale.sizes import LARGE
from harness.web import WebVisitor
from landing.ads.models import GoogleExport
from landing.api.limits import MAX_STAGES
from landing.leads.models import Lead
from landing.leads.spam import FAST_SUBMIT_SECONDS

OTHER_SITE = "https://www.example.com"  # of the campaign "redirect". It is only named, never contacted.


def measure_pages(timer: Timer) -> None:
    slugs = {LARGE: "the demo", "long": "30 sections", "combinations": "256 combinations", "uploaded": "uploaded"}
    for slug, name in slugs.items():
        _measure_visit(timer, slug, name)
    visitor = WebVisitor(timer.site.url, "redirect")
    timer.time_call("page: a redirect", lambda number: _follow_redirect(timer))
    visitor.headers |= {"Origin": OTHER_SITE, "Content-Type": "application/json"}

    def send_event(event: str, number: int) -> None:
        body = {"event": event, "token": _follow_redirect(timer), "url": f"{OTHER_SITE}/offer", "name": "trial"}
        body["email"] = f"tag{number}@example.com"
        response = urllib3.request("POST", f"{timer.site.url}/embed/redirect/track", json=body, headers=visitor.headers)
        assert response.status == 200, response.data

    for event in ("view", "submit", "convert"):
        timer.time_call(f"page: a redirect and the tag's {event}", partial(send_event, event))


def _measure_visit(timer: Timer, slug: str, name: str) -> None:
    visitors = []

    def open_page(number: int) -> None:
        visitors.append(visitor := WebVisitor(timer.site.url, slug))
        visitor.headers["X-Forwarded-For"] = f"10.200.{number % 250}.1"
        visitor.open()

    def submit_form(number: int) -> None:
        response = (visitor := visitors.pop()).post(f"feature{number}@example.com")
        if response.status != 200:  # Otherwise it is the next step of the form.
            assert visitor.request("GET", response.headers["Location"]).status == 200

    timer.time_call(f"page: {name}", open_page)
    time.sleep(FAST_SUBMIT_SECONDS)
    timer.time_call(f"page: {name}, a submit and the next page", submit_form)
    assert Lead.objects.filter(campaign__slug=slug, normalized_email__startswith="feature").count() == RUN_COUNT


def _follow_redirect(timer: Timer) -> str:
    """Return the token."""
    visitor = WebVisitor(timer.site.url, "redirect")
    return parse_qs(urlsplit(visitor.request("GET", visitor.path).headers["Location"]).query)["_leadgen"][0]


def measure_api(timer: Timer) -> None:
    scopes = ("decide", "figures", "stages")
    key = timer.site.run_command("api_key", "create", "benchmark", "--scope", *scopes).stdout.strip()

    def call_api(path: str, body: Any = None) -> None:
        url, headers = f"{timer.site.url}/api/v1/{path}", {"Authorization": f"Bearer {key}"}
        response = urllib3.request("POST" if body else "GET", url, json=body, headers=headers, timeout=120)
        assert response.status == 200, response.data

    for slug in (LARGE, "combinations"):
        timer.time_call(
            f"API: decide, {slug}", lambda n, slug=slug: call_api("decide", {"campaign": slug, "visitor": f"v{n}"})
        )
    for query in ("", "?by=utm_campaign", "?by=day"):
        timer.time_call(f"API: figures{query}", lambda _, query=query: call_api(f"campaigns/{LARGE}/figures{query}"))
    emails = list(Lead.objects.order_by("?").values_list("email", flat=True)[: RUN_COUNT * MAX_STAGES])

    def set_stages(count: int, number: int) -> None:
        selected = emails[number % RUN_COUNT :: RUN_COUNT][:count]
        call_api("stages", {"stages": [{"email": email, "stage": "qualified"} for email in selected]})

    for count in (1, MAX_STAGES):
        timer.time_call(f"API: stages, {count:,} a call", partial(set_stages, count))

    password = GoogleExport(campaign=timer.campaign).generate_password()
    headers = urllib3.make_headers(basic_auth=f"{GoogleExport.USERNAME}:{password}")

    def fetch_conversions(number: int) -> None:
        url = f"{timer.site.url}/conversions/{timer.campaign.pk}/google.csv"
        assert urllib3.request("GET", url, headers=headers, timeout=120).status == 200

    timer.time_call("API: Google Ads' conversion file", fetch_conversions)
