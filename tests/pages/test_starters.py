import gzip
from xml.etree import ElementTree

import pytest

from landing.campaigns import demo
from landing.pages import fonts, images, rendering, starters
from landing.pages.placeholders import MISSING_VIDEO, find_placeholders
from tests.support.pages import make_revision, make_section, render_html


@pytest.mark.parametrize("name", starters.STARTER_NAMES[:-1])
def test_a_starter_is_small_has_one_form_and_marks_what_it_cannot_know(client, name):
    revision = make_revision(**starters.list_starters()[name].revision)
    html = render_html(revision)
    assert len(gzip.compress(str(html).encode())) < 20_000
    assert (len(html.select("form")), len(html.select(".section"))) == (1, len(revision.sections))
    for element in html.select("img, link[rel=preload]"):
        assert client.get(element.get("src") or element["href"]).status_code == 200
    claims = html.select("blockquote, .byline b, .logos-section li, .numbers-section b, .plan b, .speakers-section h3")
    assert all(element.text.strip().startswith("[") for element in claims)
    assert "hero" in find_placeholders(revision)
    assert revision.thanks_headline in rendering.render_thank_you_page(revision).html


def test_the_demo_is_a_long_page_with_no_placeholder(db):
    for variant in demo.create_demo_campaign().variants.all():
        html = render_html(variant.revision)
        assert len(html.select(".section")) == 8
        assert "320w" in html.figure.img["srcset"]
        assert find_placeholders(variant.revision) == {}


def test_links_and_hidden_sections_are_no_placeholders():
    sections = [make_section("video", id="clip", heading=""), make_section("faq", hidden=True)]
    revision = make_revision(text="[Terms](https://example.com) of [Product], see [1]", sections=sections)
    assert find_placeholders(revision) == {"hero": ["[Product]"], "clip": [MISSING_VIDEO]}


def test_illustrations_take_the_accent_and_bundled_fonts_have_a_licence(client):
    for name in images.ILLUSTRATION_NAMES:
        response = client.get(f"/{name}?accent=123456")
        assert ElementTree.fromstring(response.content).tag.endswith("svg")
        assert "#123456" in response.text
    assert client.get('/assets/illustrations/book.svg?accent="/><a').status_code == 404
    for name in fonts.BUNDLED_FONTS:
        assert "Open Font License" in (fonts.BUNDLED_DIRECTORY / f"{name}.LICENSE.txt").read_text()
        assert all(client.get(face.url).getvalue().startswith(b"wOF2") for face in fonts.get_font(name).faces)
