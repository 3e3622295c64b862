"""The script tag, in Chromium. The host site and the product differ in name and port, so they are two sites."""

import pytest
from playwright.sync_api import expect

from harness.campaigns import FILE
from harness.stack import wait_until
from harness.static_site import run_static_site

CAMPAIGN = """
from landing.pages.embed_snippet import build_embed_snippet
from harness.campaigns import make_campaign
print(build_embed_snippet(make_campaign("embedded", embed_origins={origin!r})))
"""
LEAD = """
from landing.leads.models import Lead
print(*Lead.objects.filter(campaign__slug="embedded").values_list("revision__variant__key", "tags").get())
"""
LISTENER = """
window.steps = [];
for (const s of ['form', 'errors', 'thanks']) addEventListener('leadgen:' + s, () => steps.push(s));
"""


def build_host_page(tag):
    return f"<!doctype html><h1>Host</h1><script>{LISTENER}</script>{tag}"


@pytest.fixture(scope="module")
def host(stack):
    with run_static_site() as server:
        server.tag = stack.run_python(CAMPAIGN.format(origin=server.origin))
        server.pages["/"] = build_host_page(server.tag)
        yield server


def test_a_visitor_of_another_site_keeps_a_variant_submits_and_downloads(stack, host, page):
    # They land on a page that has the site-wide tag, and reach the form two pages later.
    host.pages["/blog"] = f'<script src="{stack.url}/embed/leadgen.js"></script>'
    page.goto(f"{host.origin}/blog?utm_source=news")
    page.goto(f"{host.origin}/blog")
    page.goto(host.origin)
    variant = page.locator("iframe").get_attribute("data-variant")
    page.goto(host.origin)
    frame = page.frame_locator("iframe")
    assert frame.locator("body").get_attribute("data-variant") == variant

    frame.locator("[name=email]").fill("ann")
    frame.locator("[type=submit]").click()
    expect(frame.get_by_text("Please enter an email address")).to_be_visible(timeout=60_000)
    page.wait_for_function("steps.includes('errors')")
    frame.locator("[name=email]").fill("ann@example.com")
    frame.locator("[type=submit]").click()
    page.wait_for_function("steps.includes('thanks')")
    assert page.evaluate("steps") == ["form", "errors", "thanks"]
    frame.locator("html").evaluate("() => location.reload()")
    expect(frame.locator("[data-download]")).to_be_visible(timeout=60_000)
    assert frame.locator("html").evaluate("root => root.scrollHeight <= innerHeight + 1")
    with page.expect_download() as download:
        frame.locator("[data-download]").click()
    assert download.value.path().read_bytes() == FILE
    assert page.evaluate("steps").count("thanks") == 1
    assert page.context.cookies() == []

    totals = wait_until(lambda: (now := stack.get_stats("embedded")["totals"])["downloads"] and now)
    assert (totals["visitors"], totals["leads"], totals["downloads"]) == (1, 1, 1)
    assert stack.run_python(LEAD).strip() == f"{variant} {{'utm_source': 'news'}}"


def test_a_site_that_is_not_listed_gets_no_decision_and_cannot_frame_the_form(stack, host, page):
    crawler = {"Origin": host.origin, "User-Agent": "Googlebot/2.1"}  # so that no visit is counted
    frame = page.request.post(f"{stack.url}/embed/embedded/decide", headers=crawler).json()["frame"]
    with run_static_site() as other:
        other.pages = dict(host.pages)
        with page.expect_console_message(lambda message: "do not list this site" in message.text):
            page.goto(other.origin)
        assert page.locator("iframe").count() == 0

        other.pages["/"] = f'<iframe src="{stack.url}{frame}"></iframe>'
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(other.origin)
        assert page.frame_locator("iframe").locator("form").count() == 0
