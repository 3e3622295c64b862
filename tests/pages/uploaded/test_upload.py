import gzip
import io
import stat
import zipfile

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from harness.campaigns import make_campaign
from landing.campaigns.models import UploadedPage
from landing.campaigns.services import promote_variant
from landing.leads.models import Lead
from landing.pages.uploaded.detection import detect_forms
from landing.pages.uploaded.scripts import remove_scripts
from tests.pages.uploaded.builders import PAGE, build_zip, parse_html, upload_page
from tests.support.admin_forms import AdminForm
from tests.support.visitors import Visitor, get_totals, process_pending_events


def open_uploaded_page(campaign):
    promote_variant(campaign.variants.get(key="agency"))
    process_pending_events()
    return Visitor(campaign).open()


def post_form(visitor, form, **answers):
    hidden = {field["name"]: field["value"] for field in form.select("[type=hidden][name]")}
    return visitor.client.post(visitor.path + form["action"], hidden | answers, follow=True)


def test_assets_resolve_and_are_served_as_immutable(campaign, editor, client, django_assert_num_queries):
    screen = upload_page(editor, campaign).text
    assert "Its scripts were removed" in screen and "https://fonts.gstatic.com" in screen and "img/gone.png" in screen
    visitor = open_uploaded_page(campaign)
    with django_assert_num_queries(0):
        page = parse_html(visitor.open().page)
    assert (page.body["data-variant"], page.h1.text, page.a["href"]) == ("agency", "Größe", "#contact")
    assert not page.select("script, [onload], [integrity]")
    assert "fonts.googleapis.com" not in visitor.page["Content-Security-Policy"]

    image_url = page.img["src"]
    assert image_url in page.header["style"] and page.img["srcset"].startswith(f"{image_url} 1x")
    image = client.get(image_url, headers={"Range": "bytes=0-3"})
    assert (image.getvalue(), image["Content-Type"]) == (b"<svg", "image/svg+xml")
    assert "immutable" in image["Cache-Control"] and "sandbox" in image["Content-Security-Policy"]
    css = client.get(page.link["href"], headers={"Accept-Encoding": "gzip"})
    assert image_url in gzip.decompress(css.getvalue()).decode()
    assert visitor.client.get("/guide/img/hero%20one.svg").url == image_url
    prefix = image_url.partition("site/")[0]
    assert {client.get(prefix + path).status_code for path in ("site/send.php", "site/index.html", "site")} == {404}

    revision = campaign.variants.get(key="agency").revision
    original = editor.get(f"/admin/campaigns/campaign/{campaign.pk}/originals/{revision.pk}/")
    assert zipfile.ZipFile(io.BytesIO(original.getvalue())).read("site/index.html").decode() == PAGE


def test_each_form_is_taken_over_and_keeps_its_answers_after_an_error(db, redis, editor):
    campaign = make_campaign(consent_text="I agree.", consent_checkbox=True)
    upload_page(editor, campaign)
    visitor = open_uploaded_page(campaign)
    search, contact, footer = parse_html(visitor.page).select("form")
    assert search["action"] == "/search"
    assert (
        not contact.select("[disabled], .disabled, [name=pin], [name=access_key]") and footer.button.text == "Subscribe"
    )

    answers = {
        "email": "ann",
        "name": "<Ann>",
        "note_text": "</textarea>",
        "size": "Large",
        "t": ["b"],
        "consent": "on",
    }
    _, refused, untouched = parse_html(post_form(visitor, contact, **answers)).select("form")
    assert refused.select_one("[name=email][aria-invalid] + p").text.startswith("Please enter an email address")
    assert (refused.select_one("[name=name]")["value"], refused.textarea.text) == ("<Ann>", "</textarea>")
    assert [node.get("value", node.text) for node in refused.select("[selected], [name=t][checked]")] == ["Large", "b"]
    assert not untouched.select("[aria-invalid]")

    assert "data-download" in post_form(visitor, refused, **answers | {"email": "ann@example.com"}).text
    assert "tick this box" in post_form(visitor, footer, email="bo@example.com").text
    post_form(visitor, footer, email="bo@example.com", consent="on")
    process_pending_events()
    assert [(lead.answers, lead.consent) for lead in Lead.objects.order_by("pk")] == [
        ({"name": "<Ann>", "note_text": "</textarea>", "size": "Large", "t": "b"}, "[ticked] I agree."),
        ({}, "[ticked] I agree."),
    ]
    assert get_totals(campaign) == (2, 2, 0)


def test_an_editor_corrects_the_findings_and_only_an_admin_allows_scripts(campaign, editor, administrator):
    upload_page(editor, campaign)
    variant = campaign.variants.get(key="agency")
    assert not AdminForm(editor, variant.get_absolute_url()).save(**{"use-0": "on"})
    changes = {"column-1-1": "full_name", "origins": ["https://fonts.googleapis.com"], "allows_scripts": "on"}
    assert AdminForm(editor, variant.get_absolute_url()).save(**changes)
    page = open_uploaded_page(campaign).page
    assert 'name="full_name"' in page.text and "<script" not in page.text
    assert "https://fonts.googleapis.com" in page["Content-Security-Policy"]

    assert AdminForm(administrator, variant.get_absolute_url()).save(allows_scripts="on")
    assert "site.js" in open_uploaded_page(campaign).page.text
    variant.refresh_from_db()
    assert "sandbox" in editor.get(f"/admin/preview/{variant.revision_id}/")["Content-Security-Policy"]


def test_the_command_adds_our_form_to_a_page_with_none_and_makes_revisions(campaign, tmp_path):
    path = tmp_path / "page.html"
    for text in ("First", "Größe"):
        path.write_bytes(f'<meta charset="iso-8859-1"><header>{text}</header><footer>End</footer>'.encode("latin-1"))
        call_command("import_page", "guide", path, "--variant", "agency", "--live")
    visitor = open_uploaded_page(campaign)
    page = parse_html(visitor.page)
    assert page.header.text == "Größe" and page.select_one("header + form + footer")
    visitor.submit()
    assert Lead.objects.get().revision.number == 2
    with pytest.raises(CommandError, match="Could not read"):
        call_command("import_page", "guide", tmp_path / "missing.zip", "--variant", "agency")


def build_link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = stat.S_IFLNK << 16
    return member


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"../index.html": PAGE}, "leads out of the zip"),
        ({"index.html": PAGE, build_link("a.css"): "target"}, "symbolic link"),
        ({"index.html": PAGE, "a.css": " " * 2_000_000}, "100 times its size"),
        ({"index.html": PAGE, "a" * 300: ""}, "longer than 250"),
        ({f"{number}.css": "" for number in range(3001)}, "3,001 files"),
        ({"index.html": "<div>" * 40_001}, "40,000 tags"),
        ({"a.html": PAGE, "b.html": PAGE}, "which file is the page: a.html, b.html"),
        ({"a.css": ""}, "no .html file"),
        (None, "not a zip file"),
    ],
)
def test_a_bad_zip_is_refused_and_nothing_is_stored(campaign, editor, files, message):
    assert message in upload_page(editor, campaign, build_zip(files) if files else b"text").text
    assert not UploadedPage.objects.exists()


PIECES = [
    *("<svg>", "</svg>", "<math>", "<mtext>", "<mglyph>", "<table>", "<form>", "</form>", "<style>", "</style>"),
    *("<noscript>", "</noscript>", "<!--", "-->", '<p title="', '">', "<script>1</script>", "<img src onerror=1>"),
    *("<a href=' java\tscript:1'>", "<iframe srcdoc=x></iframe>", "<template>", "<select>", "<textarea>"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_no_script_survives_when_the_page_is_parsed_again(pieces):
    try:
        document = LexborHTMLParser(remove_scripts("".join(pieces)))
    except ValidationError:
        return
    assert not document.css("script, noscript, template, [onerror], [srcdoc], a[href]")


def test_form_in_a_closed_dialog_is_detected_without_its_honeypot():
    html = """<div class="modal" aria-hidden="true"><form>
        <input type="email"><div aria-hidden="true"><input name="b_123"></div>
    </form></div>"""
    [form] = detect_forms(LexborHTMLParser(html))
    assert [field["name"] for field in form["fields"]] == ["email"]
