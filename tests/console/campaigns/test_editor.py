import re

import pytest
from bs4 import BeautifulSoup

from harness.stack import CHECKOUT
from landing.campaigns import demo
from landing.campaigns.models import Revision
from landing.pages import layouts
from tests.support.admin_forms import (
    CAMPAIGNS_PATH,
    AdminForm,
    build_field_rows,
    get_current_revision,
    make_image,
    open_editor,
    upload_image,
)
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, get_totals, process_pending_events


def test_a_small_fix_keeps_the_results_and_a_new_idea_resets_them(editor, variant):
    first = variant.revision
    Visitor(variant.campaign).submit()
    assert open_editor(editor, variant).save(headline="Fixed", change="fix")
    assert get_current_revision(variant).action == first.action
    assert open_editor(editor, variant).save(headline="Rethought", change="idea")
    assert get_current_revision(variant).action != first.action
    process_pending_events()
    assert "Rethought" in Visitor(variant.campaign).open().page.text
    process_pending_events()
    assert get_totals(variant.campaign) == (2, 1, 0)
    assert [revision.headline for revision in variant.revisions.all()] == ["Headline a", "Fixed", "Rethought"]


def test_a_live_variant_is_not_changed_until_the_kind_of_change_is_known(editor, variant):
    form = open_editor(editor, variant)
    assert not form.save(headline="Other")
    assert "small fix or a new idea" in form.errors
    assert get_current_revision(variant).number == 1


def test_a_form_left_open_is_credited_to_the_revision_that_it_came_from(editor, variant):
    old, visitor = variant.revision, Visitor(variant.campaign).open()
    assert open_editor(editor, variant).save(
        change="idea", **build_field_rows("Company"), **{"fields-100-required": "on"}
    )
    process_pending_events()
    assert "data-download" in visitor.submit().text
    assert variant.campaign.leads.get().revision == old


def test_an_unchanged_save_makes_no_revision(editor, db):
    for variant in demo.create_demo_campaign().variants.all():
        assert open_editor(editor, variant).save(change="idea")
        assert open_editor(editor, variant).save(name=f"{variant.name} 2")
        key = variant.key
        assert get_current_revision(variant).number == 1
        assert (variant.key, variant.name[-2:]) == (key, " 2")


@pytest.mark.parametrize("theirs", [{"headline": "Theirs"}, {"name": "Theirs"}])
def test_two_editors_do_not_overwrite_each_other_silently(editor, variant, theirs):
    mine = open_editor(editor, variant)
    assert open_editor(signed_in("Editor", "colleague"), variant).save(change="fix", **theirs)
    assert not mine.save(headline="Mine", change="fix")
    assert "Someone else saved" in mine.errors
    assert "Theirs" in (get_current_revision(variant).headline, variant.name)
    assert mine.save()
    assert get_current_revision(variant).headline == "Mine"


def test_an_earlier_revision_can_be_previewed_and_restored(editor, variant):
    open_editor(editor, variant).save(headline="Worse", change="fix")
    previews = open_editor(editor, variant).html.select(".revisions a[target]")
    assert "Headline a" in editor.get(previews[1]["href"]).text
    assert AdminForm(editor, f"{variant.get_absolute_url()}?from=1").save(change="fix")
    assert (get_current_revision(variant).number, variant.revision.headline) == (3, "Headline a")


def test_the_preview_shows_unsaved_edits_even_beside_errors_and_stores_nothing(editor, variant):
    form = open_editor(editor, variant)
    page = form.post(preview="landing", headline="Unsaved", accent="red}", button="", **build_field_rows("Budget", ""))
    html = page.json()["html"]
    assert "Unsaved" in html and 'name="budget"' in html and "red}" not in html
    assert set(page.json()["errors"]) == {"accent", "button"}
    assert "Much obliged" in form.post(preview="thanks", thanks_headline="Much obliged").text
    assert Revision.objects.count() == 1


def test_an_error_keeps_the_chosen_image(editor, variant):
    form = open_editor(editor, variant)
    assert not form.save(headline="", image=upload_image(editor, make_image((40, 20))), change="fix")
    assert form.save(headline="Back")
    process_pending_events()
    image = BeautifulSoup(Visitor(variant.campaign).open().page.text, "html.parser").figure.img
    assert (image["width"], image["height"]) == ("40", "20")
    assert editor.get(image["src"])["Content-Type"] == "image/webp"
    assert open_editor(editor, variant).save(image="", change="fix")
    assert not get_current_revision(variant).image


def test_an_editors_text_stays_text(editor, variant):
    text = '"><script>alert(1)</script>{{ 6|add:1111 }}{% debug %}</style>[x](javascript:alert(1))'
    names = ["eyebrow", "headline", "subheadline", "text", "form_heading", "thanks_headline", "thanks_text"]
    values = dict.fromkeys(names, text) | {"eyebrow": text[:80], "fields-100-choices": text}
    assert open_editor(editor, variant).save(change="fix", name=text, **values, **build_field_rows(text, kind="choice"))
    process_pending_events()
    visitor = Visitor(variant.campaign).open()
    for page in visitor.page, visitor.submit():
        html = BeautifulSoup(page.text, "html.parser")
        assert html.h1.text == text
        assert not html.select("script, a[href^=javascript]")
    for path in variant.get_absolute_url(), variant.campaign.get_absolute_url():
        assert "<script>alert" not in editor.get(path).text


@pytest.mark.parametrize(
    "values, problem",
    [
        ({"fields": None}, "needs its email field"),
        (build_field_rows(""), "needs a label"),
        (build_field_rows("a\0b"), "Null characters"),
        (build_field_rows("Size", kind="choice"), "choices"),
        (build_field_rows("Size", kind="file"), "choose a type"),
        (build_field_rows(*["Again"] * 40), "40 fields"),
        ({"layout": "../pages/base"}, "valid choice"),
        ({"accent": "#fff;}"}, "colour such as"),
    ],
)
def test_a_page_that_could_not_work_is_refused(editor, variant, values, problem):
    form = open_editor(editor, variant)
    assert not form.save(change="fix", **values)
    assert problem in form.errors


def test_an_operators_layout_is_offered_and_a_broken_one_cannot_be_saved(editor, variant, settings, tmp_path):
    settings.TEMPLATE_DIRECTORIES = [tmp_path, *settings.TEMPLATE_DIRECTORIES]
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": settings.TEMPLATE_DIRECTORIES}]
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts/broken.html").write_text("{% if %}")
    example = re.search(r"```html\n(.*?)```", (CHECKOUT / "docs/layouts.md").read_text(), re.DOTALL)[1]
    (tmp_path / "layouts/house-style.html").write_text(example)
    assert layouts.list_layouts()["house-style"].description == "Our pitch on the left, and the form on a card."
    assert "This layout is broken" in editor.get(f"{CAMPAIGNS_PATH}{variant.campaign_id}/layouts/broken/").text
    form = open_editor(editor, variant)
    assert not form.save(layout="broken", change="fix")
    assert form.save(layout="house-style")
    process_pending_events()
    assert ".card { align-self: start; padding: 2rem }" in Visitor(variant.campaign).open().page.text
