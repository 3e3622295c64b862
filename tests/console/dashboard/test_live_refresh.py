"""From the landing page to the download to the dashboard, in a browser, on real processes."""

from pathlib import Path

import urllib3
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.campaigns import FILE
from harness.web import DESKTOP

TIMEOUT_MS = 60_000  # milliseconds; it only ends a hang


def test_a_visitor_becomes_a_lead_on_a_dashboard_that_keeps_itself_fresh(stack, page):
    stack.run_python("from harness.campaigns import make_campaign; make_campaign('fresh')")
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith((stack.url, "data:")) or problems.append(request.url))

    page.goto(f"{stack.url}/fresh/")
    variant = page.get_attribute("body", "data-variant")
    page.fill("[name=email]", "journey@example.com")
    page.wait_for_timeout(2500)  # A form that is sent at once looks like a script's.
    page.press("[name=email]", "Enter")
    with page.expect_download() as download:
        page.click("[data-download]")
    assert Path(download.value.path()).read_bytes() == FILE

    page.goto(f"{stack.url}/admin/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", stack.password)
    page.press("[name=password]", "Enter")
    card = page.locator("[data-campaign=fresh]")
    expect(card.locator(f"[data-key={variant}]")).to_contain_text("100.0%", timeout=TIMEOUT_MS)
    expect(page.get_by_text("journey@example.com")).to_be_visible()
    assert_accessible(page)

    page.set_viewport_size({"width": 1280, "height": 700})
    expect(page.get_by_role("link", name="Campaigns")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 700})
    card.get_by_role("link", name="Results").click()
    expect(page.locator("[data-total=downloads]")).to_have_text("1", timeout=TIMEOUT_MS)
    expect(page.locator(f"[data-key={variant}] [data-ctr]")).to_have_text("100.0%")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)

    thumbnail = page.locator("[data-key=a] .db-thumb")
    thumbnail.focus()
    expect(thumbnail.frame_locator("iframe").locator("h1")).to_have_text("Headline a", timeout=TIMEOUT_MS)
    page.evaluate("document.body.style.overflowAnchor = 'none'")  # Or the browser scrolls if a sentence above grows.
    page.evaluate("document.querySelector('iframe').contentWindow.untouched = true; scrollTo(0, 400)")
    urllib3.request("GET", f"{stack.url}/fresh/", headers={"User-Agent": DESKTOP})
    expect(page.locator("[data-total=visitors]")).to_have_text("2", timeout=TIMEOUT_MS)
    expect(thumbnail).to_be_focused()
    assert page.evaluate("[scrollY, document.querySelector('iframe').contentWindow.untouched]") == [400, True]

    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible(timeout=TIMEOUT_MS)
    assert problems == []


def assert_accessible(page):
    for theme in ("dark", "light"):
        page.evaluate("theme => document.documentElement.className = theme", theme)
        results = Axe().run(page, context=".db", options={"iframes": False})
        assert results.violations_count == 0, results.generate_report()
