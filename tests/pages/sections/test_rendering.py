import re
from itertools import cycle

import pytest

from harness.stack import CHECKOUT
from landing.pages import rendering
from landing.pages.sections import Text
from landing.pages.sections.base import BACKGROUNDS
from landing.pages.sections.registry import list_section_types
from landing.pages.sections.rendering import BrokenSectionError
from tests.support.admin_browser import find_axe_violations
from tests.support.pages import make_revision, make_section, open_document, render_html

IMAGE = f"images/{'0' * 24}-1000x500.webp"


@pytest.fixture
def template_directory(settings, tmp_path):
    settings.TEMPLATE_DIRECTORIES = [tmp_path, *settings.TEMPLATE_DIRECTORIES]
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": settings.TEMPLATE_DIRECTORIES}]
    for name in "sections", "layouts":
        (tmp_path / name).mkdir()
    return tmp_path


def fill_texts(fields, text):
    values = {name: text for name, field in fields.items() if isinstance(field, Text) and field.control != "link"}
    return values | ({"items": [fill_texts(fields["items"].fields, text)] * 2} if "items" in fields else {})


@pytest.mark.parametrize("background", ["#ffffff", "#101820"])
def test_every_type_and_layout_is_accessible_and_fits_a_phone(chromium, page, client, background):
    backgrounds = cycle(BACKGROUNDS)
    sections = [
        make_section(name, layout=layout, background=next(backgrounds), **fill_texts(section_type.fields, "Wort" * 9))
        for name, section_type in list_section_types().items()
        for layout in list(section_type.layouts)[: 1 if section_type.is_unique else None]
    ]
    revision = make_revision(sections=sections, accent="#facc15", background=background)
    open_document(page, client, rendering.render_landing_page(revision, ""))
    assert find_axe_violations(page) == []
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_text_stays_text_in_every_field():
    text = '"><img src=x onerror=alert(1)></style>{{ 6|add:1111 }} [x](javascript:alert(1))'
    sections = [make_section(name, **fill_texts(kind.fields, text)) for name, kind in list_section_types().items()]
    html = render_html(make_revision(sections=sections))
    assert not html.select("[onerror], script, a[href^=javascript]")
    assert all(text in section.text for section in html.select(".section"))


def test_images_are_responsive_and_lazy_below_the_hero():
    hero, below = render_html(make_revision(image=IMAGE, sections=[make_section("text_image", image=IMAGE)])).select(
        "img"
    )
    for image in hero, below:
        assert (image["width"], image["height"]) == ("1000", "500")
        assert re.findall(r"(\d+)w", image["srcset"]) == ["160", "320", "480", "720", "960", "1000"]
    assert (hero.get("loading"), below["loading"]) == (None, "lazy")


def test_the_thank_you_page_has_its_own_sections_and_the_pages_footer():
    revision = make_revision(
        sections=[make_section("text", heading="Before"), make_section("footer", text="Imprint")],
        thanks_sections=[make_section("text", heading="After"), make_section("text", heading="Hidden", hidden=True)],
    )
    html = rendering.render_thank_you_page(revision).html
    assert [word for word in ("Before", "After", "Hidden", "Imprint") if word in html] == ["After", "Imprint"]


def test_a_keyword_is_filled_in_a_section():
    revision = make_revision(sections=[make_section("text", heading="For {utm_term|teams}")])
    assert render_html(revision, query="utm_term=dentists").select_one(".section h2").text == "For dentists"


def test_a_layout_that_includes_the_form_itself_keeps_it(template_directory):
    source = '{% extends "pages/base.html" %}{% block content %}{% include "pages/form.html" %}{% endblock %}'
    (template_directory / "layouts/own.html").write_text(source)
    html = render_html(make_revision(layout="own", sections=[make_section("form")]))
    assert html.select("form") == html.main.select("form") != []
    assert html.select_one(".form-section a")["href"] == "#form"


def test_the_documented_section_type_works_and_a_broken_one_is_left_out(template_directory):
    manual = (CHECKOUT / "docs/layouts.md").read_text().partition("## Add a section type")[2]
    for language, suffix in ("python", "py"), ("html", "html"):
        example = re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1]
        (template_directory / f"sections/offices.{suffix}").write_text(example)
    (template_directory / "sections/invalid.py").write_text("def")
    (template_directory / "sections/broken.py").write_text((template_directory / "sections/offices.py").read_text())
    (template_directory / "sections/broken.html").write_text("{% if %}")
    assert "invalid" not in list_section_types()
    revision = make_revision(sections=[make_section("broken"), make_section("offices", items=[{"city": "Lyon"}])])
    html = render_html(revision)
    assert [section.h3.text for section in html.select(".section")] == ["Lyon"]
    assert ".offices-section" in html.style.text
    with pytest.raises(BrokenSectionError):
        render_html(revision, is_draft=True)
