"""What only a browser can tell: which scripts run, and whether pages are accessible."""

from django.test import Client

from harness.campaigns import make_campaign
from harness.web import DESKTOP
from landing.campaigns.models import Revision
from tests.support.admin_browser import DEMO_DIRECTORY, SITE_URL, expect, find_axe_violations, route_to_client
from tests.support.admin_forms import CAMPAIGNS_PATH, open_settings_tab
from tests.support.visitors import process_pending_events

ANALYTICS = "<script>\r\nconsole.log('inline')\r\n</script>"
LIBRARY = '<script src="https://stats.example.com/tag.js"></script>'


def capture_console_log(page):
    lines = []
    page.on("console", lambda line: line.type == "log" and lines.append(line.text))
    return lines


def test_the_admins_tags_run_and_no_other_script_does(chromium, page, administrator, redis):
    campaign = make_campaign(keys=["a"])
    tags = {"analytics_tag": LIBRARY + ANALYTICS, "conversion_tag": "<script>console.log('lead')</script>"}
    assert open_settings_tab(administrator, campaign, "tags").save(tag_origins="stats.example.com", **tags)
    script = "<script>console.log('editor')</script><img src=x onerror=console.log('editor')>"
    campaign.variants.get().add_revision(
        Revision(headline=script, text=script, thanks_text=script), reset_baseline=False
    )
    process_pending_events()
    route_to_client(page, Client(HTTP_USER_AGENT=DESKTOP))
    lines = capture_console_log(page)

    page.goto(f"{SITE_URL}/guide/")
    # The policy blocks a script from a site that is not listed.
    page.evaluate("""() => new Promise(done => document.body.append(Object.assign(
        document.createElement("script"), {src: "https://other.example.com/a.js", onload: done, onerror: done})))""")
    assert lines == ["https://stats.example.com/tag.js", "inline"]

    # The client keeps no cookie, so each is another browser. The tag must not reveal that an address is known.
    for email, fired in ("ann@example.com", 1), ("ANN@example.com", 2), ("bob@example.com", 3):
        page.goto(f"{SITE_URL}/guide/")
        page.get_by_label("Work email").fill(email)
        page.get_by_role("button").click()
        page.locator("[data-download]").wait_for()
        page.reload()
        assert lines.count("lead") == fired
    assert "editor" not in lines


def test_the_editor_formats_text_takes_colour_codes_and_follows_a_click(chromium, page, editor, campaign):
    route_to_client(page, editor)
    page.goto(SITE_URL + campaign.variants.first().get_absolute_url())
    preview, text = page.frame_locator(".stage iframe"), page.get_by_label("Text", exact=True)
    preview.get_by_role("button").click()
    expect(page.get_by_role("textbox", name="Button text")).to_be_focused()

    preview.locator("h1").click()
    text.fill("Free guide")
    text.evaluate("area => area.setSelectionRange(0, 5)")
    for name in "Bold", "Bullets":
        page.get_by_role("button", name=name).click()
    expect(text).to_have_value("- **Free** guide")
    expect(preview.locator("li strong")).to_have_text("Free")

    page.get_by_role("tab", name="Design").click()
    page.get_by_label("Accent colour as a code").fill("0F766E")
    expect(preview.get_by_role("button")).to_have_css("background-color", "rgb(15, 118, 110)")


def test_choosing_a_file_fills_no_other_field(chromium, page, editor):
    route_to_client(page, editor)
    page.goto(f"{SITE_URL}{CAMPAIGNS_PATH}add/")
    page.get_by_label("File to give away", exact=True).set_input_files(DEMO_DIRECTORY / "whitepaper.pdf")
    expect(page.locator(".filename")).to_have_text("whitepaper.pdf")
    assert page.get_by_label("Campaign name").input_value() == ""


def test_the_thank_you_page_and_the_editors_screens_are_accessible(chromium, page, editor, campaign):
    route_to_client(page, editor)
    variant = campaign.variants.first()
    page.goto(f"{SITE_URL}/admin/preview/{variant.revision_id}/?thanks")
    assert find_axe_violations(page) == []
    for path in f"{CAMPAIGNS_PATH}add/", campaign.get_absolute_url(), variant.get_absolute_url():
        page.goto(SITE_URL + path)
        if path == variant.get_absolute_url():
            page.get_by_role("tab", name="Form").click()
        assert find_axe_violations(page, context=".campaigns", options={"iframes": False}) == []
