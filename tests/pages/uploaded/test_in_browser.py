"""An uploaded page and a URL variant, in Chromium."""

import json

from playwright.sync_api import expect

from harness.stack import wait_until
from harness.static_site import run_static_site
from tests.pages.uploaded.builders import FILES, build_zip
from tests.serving.test_in_browser import READ_ADMIN
from tests.support.admin_browser import AdminBrowser

SETUP = """
from django.core.management import call_command
from harness.campaigns import make_campaign
make_campaign("uploaded", keys=(), status="draft")
call_command("import_page", "uploaded", {path!r}, "--variant", "agency", "--live")
"""
SIGN_UP = """<form action="/signed-up" method="post"><input name="work" type="email"><input name="company">
<input name="choose_password"><input name="n" autocomplete="cc-number">
<input type="password" name="p"><button>Go</button></form>"""


def test_an_uploaded_page_runs_its_scripts_but_they_get_neither_the_form_nor_the_admin(stack, page, tmp_path):
    local_files = FILES | {"site/index.html": FILES["site/index.html"].replace("//fonts.googleapis.com/", "")}
    (path := tmp_path / "site.zip").write_bytes(build_zip(local_files))
    stack.run_python(SETUP.format(path=str(path)))
    AdminBrowser(page, stack).screen.wait_for()
    page.goto(f"{stack.url}/uploaded/")
    expect(page).to_have_title("Script ran")
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    assert page.locator("img").evaluate("image => image.naturalWidth") == 7
    assert page.evaluate(READ_ADMIN) == ""
    page.locator("#emailAddress").fill("ann@example.com")
    page.get_by_placeholder("Your name").fill("Ann")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("[data-download]")).to_be_visible()


def test_a_url_variant_goes_live_redirects_and_captures_the_sites_form(stack, page):
    script = (
        'from harness.campaigns import make_campaign; print(make_campaign("elsewhere", keys=(), status="draft").pk)'
    )
    campaign_url = f"{stack.url}/admin/campaigns/campaign/{int(stack.run_python(script))}"
    admin = AdminBrowser(page, stack)
    admin.screen.wait_for()
    with run_static_site() as site:
        page.goto(f"{campaign_url}/change/")
        admin.click_control("Test a URL")
        admin.fill_field("Page address", f"{site.origin}/offer")
        admin.click_control("Save")
        admin.expect_text("Tag not seen yet")
        tag = page.locator("aside pre").inner_text()
        site.pages = {"/offer": f'{tag}<a href="/sign-up">Sign up</a>', "/sign-up": tag + SIGN_UP}
        with page.expect_response("**/track"):
            page.goto(f"{site.origin}/offer")
        page.goto(f"{campaign_url}/change/")
        page.locator("[formaction$='publish/'], [action$='publish/'] button").first.click()
        admin.expect_text("Elsewhere is live")

        with page.expect_response("**/track"):
            page.goto(f"{stack.url}/elsewhere/?utm_source=news")
        expect(page).to_have_url(f"{site.origin}/offer?utm_source=news")
        with page.expect_response("**/track"):
            page.get_by_text("Sign up").click()
        answers = {"work": "url@example.com", "company": "Acme", "choose_password": "x1", "n": "x2", "p": "x3"}
        for name, value in answers.items():
            page.locator(f"[name={name}]").fill(value)
        page.get_by_role("button").click()
        wait_until(lambda: any(path == "/signed-up" and "p=x3" in body for _, path, body in site.requests))

    [lead] = wait_until(lambda: json.loads(stack.run_command("export_person", "url@example.com").stdout)["leads"])
    assert (lead["answers"], lead["tags"]) == ({"company": "Acme"}, {"utm_source": "news"})
