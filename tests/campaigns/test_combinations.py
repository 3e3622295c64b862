"""A multivariate variant, from the editor's form to the lead and its sale."""

import csv
import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.campaigns import combinations
from landing.campaigns.models import Revision
from landing.leads.export import LeadTable
from landing.leads.serializers import serialize_lead
from landing.rewards.models import Visit
from landing.sales.attribution import load_lead_touchpoints
from landing.serving import cache
from tests.support.admin_forms import CAMPAIGNS_PATH, get_current_revision, open_editor
from tests.support.pages import make_section
from tests.support.visitors import Visitor, get_totals, process_pending_events

FIELDS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True},
    {"name": "company", "label": "Company", "kind": "text", "required": True},
]


@pytest.fixture
def variant(db, redis):
    return make_campaign(keys=["a"], fields=FIELDS).variants.get()


def build_element(element_id, *values, paused=""):
    options = [{"key": "a"}, *({"key": chr(98 + index), "value": value} for index, value in enumerate(values))]
    return {
        "id": element_id,
        "label": element_id,
        "options": [each | {"paused": each["key"] in paused} for each in options],
    }


def save_elements(editor, variant, *elements, **values):
    form = open_editor(editor, variant)
    is_saved = form.save(tested_elements=json.dumps(elements), change="fix", **values)
    process_pending_events()
    return {} if is_saved else json.loads(form.html.select_one("#editor-config").text)["errors"] or form.errors


def list_live(variant):
    return combinations.list_live_combinations(get_current_revision(variant))


def get_headline(visitor):
    return BeautifulSoup(visitor.open().page.text, "html.parser").h1.text


@given(st.lists(st.integers(1, 3), max_size=4))
def test_combinations_keep_their_names_when_an_element_is_added(counts):
    elements = [build_element(f"s{index}.heading", *"xyz"[:count]) for index, count in enumerate(counts)]
    before, after = Revision(elements=elements), Revision(elements=[*elements, build_element("hero.headline", "New")])
    names = combinations.list_live_combinations(before)
    assert len(set(names)) * 2 == len(set(combinations.list_live_combinations(after)))
    for name in names:
        keys = combinations.decode_combination(before, name)
        assert combinations.decode_combination(after, name) == keys | {"hero.headline": "a"}
        assert combinations.encode_combination(after, keys) == name


def test_a_lead_its_export_and_its_sale_are_credited_to_the_combination(editor, variant):
    elements = (
        build_element("hero.headline", "Second", paused="a"),
        build_element("form.fields", ["company"], paused="a"),
    )
    assert save_elements(editor, variant, *elements) == {}
    visitor = Visitor(variant.campaign)
    assert get_headline(visitor) == "Second" and 'name="company"' not in visitor.page.text
    assert save_elements(editor, variant, build_element("hero.headline", "Second", paused="b")) == {}
    visitor.submit()  # The open form is that of the combination, which is no longer live.
    visitor.download()
    process_pending_events()
    lead, action = variant.campaign.leads.get(), f"{variant.pk}.1.bb"
    assert (Visit.objects.get().action, get_totals(variant.campaign)) == (action, (1, 1, 1))
    assert serialize_lead(lead)["options"] == {"Headline": "Second", "Form": "Without Company"}
    table = LeadTable(variant.campaign.leads.all(), variant.campaign)
    [row] = csv.DictReader(b"".join(table.iterate_csv()).decode().splitlines())
    assert row["combination"].startswith("Headline: Second; ")
    assert load_lead_touchpoints(variant.campaign.leads.all())[0].action == action


def test_visitors_keep_their_combination_as_options_are_added_and_paused(editor, variant):
    first = Visitor(variant.campaign).open()
    save_elements(editor, variant, build_element("hero.headline", "Second", paused="a"))
    second = Visitor(variant.campaign).open()
    save_elements(
        editor, variant, build_element("hero.headline", "Second", "Third"), build_element("form.button", "Go")
    )
    assert {(get_headline(first), get_headline(second)) for _ in range(5)} == {("Headline a", "Second")}
    assert get_totals(variant.campaign)[0] == 2
    save_elements(editor, variant, build_element("hero.headline", "Second", "Third", paused="ab"))
    assert (get_headline(second), list_live(variant)) == ("Third", ["c"])


def test_a_section_or_its_field_is_an_element_and_removing_it_keeps_the_names(editor, variant, client):
    sections = [make_section("text", id="one", heading="One"), make_section("text", id="two", heading="Two")]
    elements = [build_element("one.section", {"hidden": True}), build_element("two.heading", "Other")]
    assert save_elements(editor, variant, *elements, sections=json.dumps(sections)) == {}
    for combination, expected in ("", ["One", "Two"]), ("b", ["Two"]), ("ab", ["One", "Other"]), ("zz", ["One", "Two"]):
        html = editor.get(f"/admin/preview/{get_current_revision(variant).pk}/?combination={combination}").text
        assert [heading.text for heading in BeautifulSoup(html, "html.parser").select(".section h2")] == expected
    assert save_elements(editor, variant, elements[1], sections=json.dumps(sections[1:])) == {}
    assert list_live(variant) == ["", "ab"]


@pytest.mark.parametrize(
    "elements, path, message",
    [
        ([build_element("hero.headline", "")], "hero.headline.b", "required"),
        ([build_element("hero.headline", "Headline a")], "hero.headline.b", "the same"),
        ([build_element("hero.image", "gated/guide.pdf")], "hero.image.b", "choose it again"),
        ([build_element("form.button", "Go", paused="ab")], "form.button", "At least one"),
        ([build_element(f"hero.{name}", *"uvwxyz") for name in ("eyebrow", "headline", "text")], "elements", "343"),
    ],
)
def test_an_invalid_option_is_refused_at_its_path(editor, variant, elements, path, message):
    assert message in save_elements(editor, variant, *elements)[path]


def test_an_element_is_fixed_and_a_combination_promoted_and_restored(editor, variant):
    save_elements(
        editor, variant, build_element("hero.headline", "Second", "Third"), build_element("form.button", "Go")
    )
    assert open_editor(editor, variant).save(change="idea")
    assert get_current_revision(variant).number == 2
    path = variant.get_absolute_url()
    editor.post(f"{path}fix/", {"element": "form.button", "option": "b"})
    assert list_live(variant) == ["ab", "bb", "cb"]
    assert "no such combination" in editor.post(f"{path}promote/", {"combination": "d"}, follow=True).text
    assert "Undo the promotion" in editor.post(f"{path}promote/", {"combination": "c"}, follow=True).text
    assert open_editor(editor, variant).save(eyebrow="Edited", change="fix")
    assert list_live(variant) == ["c"]
    editor.post(f"{CAMPAIGNS_PATH}{variant.campaign_id}/do/undo-promotion/")
    assert (list_live(variant), variant.revision.baseline_number) == (["ab", "bb", "cb"], 1)


def test_the_cache_keeps_a_bounded_number_of_rendered_pages(editor, variant, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(cache, "MAX_RENDERED_PAGES", 2)
    monkeypatch.setattr(cache, "_rendered_pages", cache.deque())
    save_elements(editor, variant, build_element("hero.headline", "Second", "Third"))
    pages = list(cache.campaign_cache.by_path["/guide/"].pages.values())
    with django_assert_num_queries(0):
        assert all(page.revision.headline.encode() in page.rendered[0].render("") for page in pages * 2)
    assert sum("rendered" in vars(page) for page in pages) == 2
