"""Editing a page's sections, and publishing a page made from a template."""

import json

from playwright.sync_api import expect

from landing.campaigns.models import Campaign
from tests.support.admin_browser import SITE_URL, find_axe_violations, route_to_client
from tests.support.admin_forms import CAMPAIGNS_PATH, AdminForm, get_current_revision, open_editor
from tests.support.pages import make_section
from tests.support.visitors import Visitor, process_pending_events


def test_sections_keep_their_ids_and_an_error_loses_nothing(editor, variant):
    sections = [make_section("footer", id="end"), make_section("call_to_action", id="act", heading="Act", url="?")]
    form = open_editor(editor, variant)
    assert not form.save(sections=json.dumps(sections), change="fix")
    assert json.loads(form.values["sections"][0]) == sections
    assert list(json.loads(form.html.select_one("#editor-config").text)["errors"]) == ["act.url"]
    sections[1]["url"] = ""
    assert form.save(sections=json.dumps(sections))
    assert open_editor(editor, variant).save(headline="Other", change="fix")
    assert [section["id"] for section in get_current_revision(variant).sections] == ["act", "end"]
    process_pending_events()
    assert "<h2>Act</h2>" in Visitor(variant.campaign).open().page.text


def test_unreadable_sections_are_refused(editor, variant):
    for text in "{", "[1]", "[" * 100_000, json.dumps([{"text": "x" * 500_000}]):
        assert not open_editor(editor, variant).save(sections=text, change="fix")


def test_publishing_warns_of_placeholders_until_it_is_confirmed(editor, redis):
    AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name="Launch")
    campaign = Campaign.objects.get()
    path = f"{CAMPAIGNS_PATH}{campaign.pk}/"
    assert AdminForm(editor, f"{path}variants/add/?template=waiting-list").save()
    assert "[Product]" in editor.post(f"{path}do/publish/").text
    assert Campaign.objects.get().status == "draft"
    editor.post(f"{path}do/publish/", {"confirmed": ""})
    assert Campaign.objects.get().status == "live"
    assert AdminForm(editor, f"{path}variants/add/?template=webinar").save()
    assert "placeholder text is left" in editor.post(f"{campaign.variants.last().get_absolute_url()}resume/").text


def test_sections_are_added_moved_removed_and_restored_in_the_browser(chromium, page, editor, variant):
    route_to_client(page, editor)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(SITE_URL + variant.get_absolute_url())
    preview = page.frame_locator(".stage iframe")
    headings = preview.locator(".section h2")

    def click_button(name):
        page.get_by_role("button", name=name).last.click()

    for title, heading in ("Steps", "One"), ("FAQ", "Two"):
        click_button("Add a section")
        page.locator("dialog").get_by_role("button", name=title).click()
        page.get_by_role("textbox", name="Heading", exact=True).fill(heading)
        assert title == "Steps" or find_axe_violations(page, context=".campaigns", options={"iframes": False}) == []
        click_button("All sections")
    page.get_by_label("Move FAQ", exact=True).press("ArrowUp")
    expect(headings).to_have_text(["Two", "One"])
    page.get_by_label("Move FAQ", exact=True).drag_to(
        page.get_by_label("Move Steps", exact=True), target_position={"x": 9, "y": 28}
    )
    expect(headings).to_have_text(["One", "Two"])
    page.get_by_label("Move FAQ", exact=True).hover()
    click_button("Duplicate FAQ")
    click_button("All sections")
    page.get_by_label("Move Steps", exact=True).hover()
    click_button("Remove Steps")
    expect(headings).to_have_text(["Two", "Two"])
    page.keyboard.press("Control+z")
    expect(headings).to_have_text(["One", "Two", "Two"])

    preview.get_by_text("[Step]").nth(1).click()
    page.keyboard.press("Control+a")
    page.keyboard.type("Second")
    expect(preview.locator("h3")).to_have_text(["[Step]", "Second", "[Step]"])

    page.reload()
    click_button("Restore them")
    expect(headings).to_have_text(["One", "Two", "Two"])
    assert get_current_revision(variant).sections == []
    page.get_by_label("Small fix").check()
    with page.expect_response(lambda response: response.request.is_navigation_request()):
        click_button("Save")
    sections = get_current_revision(variant).sections
    assert len({section["id"] for section in sections}) == 3
    assert sections[0]["items"][1]["title"] == "Second"


def test_alternatives_are_added_and_previewed_in_the_browser(chromium, page, editor, variant):
    route_to_client(page, editor)
    page.goto(SITE_URL + variant.get_absolute_url())
    headline = page.frame_locator(".stage iframe").locator("h1")
    headline.click()
    page.get_by_label("Test alternatives of: Headline").click()
    page.keyboard.type("Second")
    expect(headline).to_have_text("Second")
    page.get_by_role("group", name="Headline").get_by_role("button", name="A").click()
    expect(headline).to_have_text("Headline a")
    assert find_axe_violations(page, context=".campaigns", options={"iframes": False}) == []
    page.get_by_label("Small fix").check()
    with page.expect_response(lambda response: response.request.is_navigation_request()):
        page.get_by_role("button", name="Save").click()
    assert [option["label"] for option in get_current_revision(variant).elements[0]["options"]] == [
        "Headline a",
        "Second",
    ]
