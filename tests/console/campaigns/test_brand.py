"""The brand, the image library, duplicating a campaign, and shared previews."""

import json
import time
from io import BytesIO

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from fontTools.ttLib import TTFont

from harness.campaigns import make_destination
from landing.campaigns.models import Brand, Campaign
from landing.leads.models import Lead
from landing.pages import fonts
from tests.support.admin_forms import CAMPAIGNS_PATH, AdminForm, get_current_revision, make_image, upload_image
from tests.support.pages import render_html
from tests.support.visitors import Visitor, get_totals, process_pending_events

LINKS = json.dumps([{"label": "Imprint", "url": "example.com/imprint"}])


def test_a_new_campaign_starts_with_the_brand(editor, client, redis):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1" onload="alert(1)"><path d="M0 0h4v1z"/></svg>'
    logo = upload_image(editor, SimpleUploadedFile("logo.svg", svg))
    values = {"organisation": "Example", "accent": "#123456", "consent_text": "Ours", "heading_font": "fraunces"}
    assert AdminForm(editor, "/admin/brand/").save(logo=logo, favicon=make_image(), footer_links=LINKS, **values)
    AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name="New")
    campaign = Campaign.objects.get()
    assert AdminForm(editor, f"{CAMPAIGNS_PATH}{campaign.pk}/variants/add/?template=webinar").save()
    html = render_html(campaign.variants.get().revision)
    assert "#123456" in html.style.text and "fraunces" in html.style.text and "Ours" in html.form.text
    assert (html.header.img["alt"], html.footer.a["href"]) == ("Example", "https://example.com/imprint")
    assert client.get(html.select_one("link[rel=icon]")["href"])["Content-Type"] == "image/png"
    response = client.get(html.header.img["src"])
    assert "sandbox" in response["Content-Security-Policy"] and b"alert" not in response.getvalue()


def test_applying_the_brand_keeps_results_and_a_campaigns_own_consent(editor, variant):
    Campaign.objects.update(consent_text="Einwilligung")
    first = variant.revision
    assert AdminForm(editor, "/admin/brand/").save(accent="#123456", organisation="Example", consent_text="Ours")
    assert get_current_revision(variant) == first
    for _ in range(2):
        assert AdminForm(editor, "/admin/brand/").save(campaigns=[variant.campaign_id], footer_links=LINKS)
    revision = get_current_revision(variant)
    assert (revision.number, revision.action, revision.accent) == (2, first.action, "#123456")
    assert render_html(revision).footer.a.text == "Imprint"
    assert Campaign.objects.values_list("organisation", "consent_text").get() == ("Example", "Einwilligung")


def test_a_footer_link_needs_a_url(editor):
    assert not AdminForm(editor, "/admin/brand/").save(footer_links=json.dumps([{"label": "Imprint"}]))
    assert not Brand.objects.exists()


def test_an_uploaded_font_is_compressed_and_offered_by_its_family(editor, client):
    font, data = TTFont(fonts.BUNDLED_DIRECTORY / "dm-sans-latin-ext.woff2"), BytesIO()
    font.flavor = None
    font.save(data)
    path = "/admin/brand/uploads/font/"
    assert "not a font" in editor.post(path, {"file": make_image()}).json()["error"]
    result = editor.post(path, {"file": SimpleUploadedFile("a.ttf", data.getvalue())}).json()
    assert result["label"].startswith("DM Sans")
    assert AdminForm(editor, "/admin/brand/").save(body_font=result["name"])
    (face,) = fonts.get_font(Brand.objects.get().body_font).faces
    assert (face.weight, client.get(face.url).getvalue()[:4]) == ("400 800", b"wOF2")


def test_the_library_is_searched_and_a_removed_image_is_still_served(editor, client):
    name = upload_image(editor, make_image(name="Team photo.png"))
    assert editor.get("/admin/brand/images/list/?q=logo").json()["images"] == []
    (image,) = editor.get("/admin/brand/images/list/?q=team").json()["images"]
    assert name in editor.get("/admin/brand/images/").text
    editor.post(f"/admin/brand/images/{image['id']}/remove/")
    assert name not in editor.get("/admin/brand/images/").text
    assert client.get(f"/{name}").status_code == 200


def test_a_duplicate_is_a_draft_with_the_pages_and_no_results(editor, campaign):
    Visitor(campaign).submit()
    Campaign.objects.update(host="guide.example.com", consent_text="Ours")
    campaign.variants.filter(key="b").update(status="archived")
    destination = make_destination(campaign, url="https://crm.example.com/")
    for _ in range(2):
        editor.post(f"{CAMPAIGNS_PATH}{campaign.pk}/duplicate/")
    copy = Campaign.objects.get(slug="guide-copy-2")
    assert (copy.status, copy.host, copy.consent_text, copy.file) == ("draft", "", "Ours", campaign.file)
    assert list(copy.variants.values_list("status", "revision__headline")) == [("draft", "Headline a")]
    assert list(copy.destinations.all()) == [destination]
    assert (copy.leads.count(), campaign.variants.get(key="a").revision.variant.campaign) == (0, campaign)


def test_a_shared_preview_needs_no_sign_in_opens_no_file_and_expires(editor, client, variant, monkeypatch):
    screen = editor.get(f"{CAMPAIGNS_PATH}{variant.campaign_id}/share/{variant.pk}/").text
    path = "/preview/" + BeautifulSoup(screen, "html.parser").select_one("[data-share-url]").text.split("/preview/")[1]
    assert "Headline a" in client.get(path).text
    assert 'data-download href="#"' in client.post(path, {"email": "ann@example.com"}).text
    process_pending_events()
    assert (Lead.objects.count(), get_totals(variant.campaign)) == (0, (0, 0, 0))
    assert client.get(path.replace("/preview/", "/preview/1")).status_code == 404
    later = time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.get(path).status_code == 410
