"""Third-party tags and the Back button, in Chromium."""

import pytest
from playwright.sync_api import expect

from harness.campaigns import FILE
from harness.stack import wait_until
from harness.static_site import run_static_site
from tests.support.admin_browser import AdminBrowser

CAMPAIGNS = """
from harness.campaigns import make_campaign
make_campaign("tagged", analytics_tag={tag!r})
make_campaign("tagged-cookieless", analytics_tag={tag!r}, use_cookies=False)
"""
# What tag managers, consent banners and pixels do.
VENDOR_SCRIPT = """
const vendor = new URL(document.currentScript.src).origin;
navigator.sendBeacon(`${vendor}/view`, location.href);
addEventListener("load", () => {
  document.head.append(Object.assign(document.createElement("script"), { text: "window.injected = eval('1 + 1')" }));
  document.cookie = "consent=yes";
  document.body.insertAdjacentHTML("beforeend", `<style>#banner { top: 7px }</style>
    <div id="banner" style="position: fixed"></div><iframe name="pixel" hidden></iframe>`);
  const form = document.createElement("form");
  Object.assign(form, { action: `${vendor}/pixel`, method: "post", target: "pixel" });
  document.body.appendChild(form).submit();
  form.remove();
});
"""
READ_ADMIN = """async () => {
  const attempt = async (read) => { try { return await read() } catch { return "" } };
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: "/admin/" }));
  const popups = ["/admin/", "/healthz", "/static/access/icon.svg"].map((path) => open(path));
  const form = document.createElement("form");
  Object.assign(form, { action: "/admin/logout/", method: "post", target: "pixel" });
  const violation = new Promise((resolve) => addEventListener("securitypolicyviolation", (event) => {
    if (event.effectiveDirective === "form-action") resolve();
  }));
  document.body.appendChild(form).submit();
  await violation;
  while (!popups.every((popup) => popup.closed)) await new Promise((resolve) => setTimeout(resolve, 50));
  return [
    await attempt(async () => (await fetch("/admin/")).text()),
    await attempt(() => frame.contentDocument.title),
    ...await Promise.all(popups.map((popup) => attempt(() => popup.document.title))),
  ].join("");
}"""


@pytest.fixture(scope="module")
def vendor(stack):
    with run_static_site() as server:
        server.pages["/tag.js"] = VENDOR_SCRIPT
        stack.run_python(CAMPAIGNS.format(tag=f'<script src="{server.origin}/tag.js"></script>'))
        yield server


@pytest.mark.parametrize("slug", ["tagged", "tagged-cookieless"])
def test_a_tag_works_and_sees_no_url_that_opens_the_file(stack, vendor, page, chromium, slug):
    vendor.requests.clear()
    page.goto(f"{stack.url}/{slug}/")
    expect(page.locator("#banner")).to_have_css("top", "7px")
    assert page.evaluate("[window.injected, document.cookie]") == [2, "consent=yes"]
    wait_until(lambda: ("POST", "/pixel", "") in vendor.requests)
    variant = page.locator("body").get_attribute("data-variant")

    for email in ("ann", "ann@example.com"):
        page.locator("[name=email]").fill(email)
        with page.expect_navigation():
            page.locator("[type=submit]").click()
    page.reload()
    with page.expect_download() as download:
        page.locator("[data-download]").click()
    assert download.value.path().read_bytes() == FILE

    urls = wait_until(lambda: {body for _, path, body in vendor.requests if path == "/view" and "/thanks/" in body})
    with chromium.new_context() as stranger:
        assert not any("data-download" in stranger.request.get(url).text() for url in urls)

    for expected in ("ann@example.com", "ann"):
        page.go_back()
        expect(page.locator("[name=email]")).to_have_value(expected)
        assert page.locator("body").get_attribute("data-variant") == variant


def test_a_tag_cannot_read_or_use_the_admin(stack, vendor, page):
    AdminBrowser(page, stack).screen.wait_for()
    page.goto(f"{stack.url}/tagged/")
    assert page.evaluate(READ_ADMIN) == ""
