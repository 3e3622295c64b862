"""A whole campaign, run from the admin in a browser against the real processes."""

import csv

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from harness.receivers import run_webhook_receiver
from harness.stack import wait_until
from harness.web import DESKTOP
from tests.support.admin_browser import DEMO_DIRECTORY, AdminBrowser


@pytest.fixture
def open_as_new_visitor(chromium):
    """Opens an address in a browser that has never been here."""
    with chromium.new_context(user_agent=DESKTOP) as context:
        tab = context.new_page()

        def open_url(address):
            context.clear_cookies()
            tab.goto(address)
            return tab

        yield open_url


@pytest.fixture
def crm():
    with run_webhook_receiver() as receiver:
        yield receiver


def make_three_variants(browser):
    browser.click_control("Use", browser.get_card("Blank page"))
    browser.fill_field("Variant name", "Short form")
    browser.open_section("Hero")
    browser.fill_field("Headline", "Forms that people finish")
    browser.screen.get_by_label("Image", exact=True).click()
    browser.upload_file("Upload images", DEMO_DIRECTORY / "cover.webp")
    expect(browser.preview.locator("h1")).to_have_text("Forms that people finish")
    expect(browser.preview.locator("figure img")).to_be_visible()
    browser.click_control("Thank you")
    expect(browser.preview.locator("[data-download]")).to_be_visible()
    browser.click_control("Save")

    browser.click_control("Clone", browser.get_card("Short form"))
    browser.fill_field("Variant name", "Long form")
    browser.click_control("Form")
    browser.click_control("+ Company")
    browser.screen.get_by_label("Move up").last.click()
    browser.click_control("Phone")
    expect(browser.preview.locator("label")).to_have_text(["Full name", "Company (optional)", "Work email"])
    assert browser.preview.locator("html").evaluate("() => innerWidth") == 390
    browser.click_control("Save")

    browser.click_control("Clone", browser.get_card("Short form"))
    browser.fill_field("Variant name", "Dark")
    browser.open_section("Hero")
    browser.screen.get_by_label("Spotlight").check()
    browser.click_control("Save")


def connect_crm(browser, crm):
    """Returns the signing secret."""
    campaign_url = browser.page.url
    browser.click_control("Send them to your CRM or sales team.")
    browser.click_control("Add Webhook")
    page = browser.page
    page.locator("[name=name]").fill("Journey CRM")
    page.get_by_label("URL").fill(crm.url)
    page.get_by_role("button", name="Save").click()
    secret = page.locator("[data-secret]").inner_text()
    page.get_by_text("Send the earlier leads").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Send them").click()
    page.goto(campaign_url)
    return secret


def submit_lead(tab, email):
    tab.get_by_label("Full name").fill("Ann Example")
    tab.get_by_label("Work email").fill(email)
    tab.get_by_role("button").click()
    with tab.expect_download() as download:
        tab.locator("[data-download]").click()
    assert download.value.path().read_bytes() == (DEMO_DIRECTORY / "whitepaper.pdf").read_bytes()


def test_from_creating_a_campaign_to_promoting_the_winner(stack, page, open_as_new_visitor, crm):
    browser = AdminBrowser(page, stack)
    browser.click_control("New campaign")
    browser.fill_field("Campaign name", "Journey")
    browser.upload_file("File to give away", DEMO_DIRECTORY / "whitepaper.pdf")
    browser.click_control("Create campaign")
    make_three_variants(browser)

    with page.expect_popup() as preview:
        browser.click_control("Preview", browser.get_card("Long form"))
    expect(preview.value.get_by_label("Company")).to_be_visible()
    preview.value.close()

    browser.click_control("Publish")
    expect(browser.get_statuses()).to_have_text(["Live"] * 3)
    address = browser.screen.locator("[data-address]").get_attribute("href")
    submit_lead(open_as_new_visitor(address), "ann@journey.example.com")
    waiting = open_as_new_visitor(address)  # They take their time, so their lead's webhook need not wait for a flood.
    secret = connect_crm(browser, crm)

    browser.click_control("Add a variant")
    browser.click_control("Use", browser.get_card("Blank page"))
    browser.fill_field("Variant name", "Challenger")
    browser.click_control("Save")
    browser.click_control("Go live", browser.get_card("Challenger"))
    expect(browser.get_statuses()).to_have_text(["Live"] * 4)

    submit_lead(waiting, "bob@journey.example.com")
    wait_until(lambda: len(crm.posts) == 2)
    received = [Webhook(secret).verify(body, headers)["data"] for headers, body in crm.posts]
    assert {(lead["email"], lead["answers"]["name"]) for lead in received} == {
        (f"{name}@journey.example.com", "Ann Example") for name in ("ann", "bob")
    }

    browser.choose_menu_action("Long form", "Promote")
    expect(browser.get_statuses()).to_have_text(["Paused", "Live", "Paused", "Paused"])
    browser.click_control("Edit", browser.get_card("Long form"))
    browser.open_section("Hero")
    browser.fill_field("Headline", "The winner")
    browser.screen.get_by_label("Small fix").check()
    browser.click_control("Save")
    wait_until(lambda: open_as_new_visitor(address).locator("h1").inner_text() == "The winner")
    assert {open_as_new_visitor(address).locator("body").get_attribute("data-variant") for _ in range(4)} == {
        "long-form"
    }

    browser.click_control("Leads")
    page.get_by_role("button", name="Export CSV").click()
    with page.expect_download() as export:
        page.get_by_role("link", name="Download the file").click()
    rows = csv.DictReader(export.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["email"][:3], row["downloads"]) for row in rows] == [("ann", "1"), ("bob", "1")]
    assert browser.errors == []
