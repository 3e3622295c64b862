import pytest

from landing.pages import layouts, rendering, starters
from tests.support.admin_browser import find_axe_violations
from tests.support.pages import make_revision, make_section, open_document, render_html


@pytest.mark.parametrize("layout", layouts.list_layouts())
def test_every_layout_is_accessible_and_fits_a_phone(chromium, page, client, layout):
    values = starters.list_starters()["demo-request"].revision
    image = "assets/illustrations/book.svg"
    revision = make_revision(**values | {"layout": layout, "image": image, "sections": [make_section("text")]})
    form = rendering.LeadForm(revision, {"name": "Ann", "email": "ann"})
    open_document(page, client, rendering.render_landing_page(revision, "", form))
    assert find_axe_violations(page) == []
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for box in (image.bounding_box() for image in page.locator("figure img").all() if image.is_visible()):
        assert box["width"] / box["height"] == pytest.approx(600 / 780, rel=0.15)


@pytest.mark.parametrize("layout", layouts.list_layouts())
def test_a_form_section_takes_the_form_from_the_hero(layout):
    html = render_html(make_revision(layout=layout, sections=[make_section("form")]))
    assert html.select("form") == html.select(".form-section form") != []
    assert html.main.select_one("a.button")["href"] == "#form"


def test_a_right_to_left_page_is_mirrored(chromium, page, client):
    revision = make_revision("ar", headline="CRM للفرق", sections=[make_section("text_image", heading="عنوان")])
    open_document(page, client, rendering.render_landing_page(revision, ""))
    for start, end in ("h1", "form"), (".section h2", ".section img"):
        assert page.locator(start).bounding_box()["x"] > page.locator(end).bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
