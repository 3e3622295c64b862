import pytest
from hypothesis import given
from hypothesis import strategies as st

from landing.pages.sections.builtin import BUILTIN_TYPES
from landing.pages.sections.validation import MAX_SECTIONS, clean_sections
from tests.support.pages import make_revision, make_section, render_html


def clean(sections, **options):
    errors = {}
    return clean_sections(sections, errors, **{"stored": []} | options), errors


@pytest.mark.parametrize(
    "typed, expected",
    [
        (" example.com/a?b=c ", "https://example.com/a?b=c"),
        ("sales@example.com", "mailto:sales@example.com"),
        ("https://example.com/@team", "https://example.com/@team"),
        ("+49 (0)30 123-456", "tel:+4930123456"),
        ("javascript:alert(1)", None),
        ("javascript://example.com/%0Aalert(1)", None),
        ("our pricing page", None),
    ],
)
def test_a_link_is_normalized_or_refused(typed, expected):
    (section,), errors = clean([make_section("call_to_action", id="a", url=typed)])
    assert (section["url"], list(errors)) == ((expected, []) if expected else ("", ["a.url"]))


@pytest.mark.parametrize(
    "sections, path, message",
    [
        ([{"type": "text", "heading": "x" * 201}], "a.heading", "The limit is 200"),
        ([{"type": "text", "text": "\ud800"}], "a.text", "cannot be stored"),
        ([{"type": "text", "background": 'page" onclick="'}], "a.background", "one of the options"),
        ([{"type": "logos", "items": [{}, {"image": "gated/guide.pdf"}]}], "a.items.1.image", "from the library"),
        ([{"type": "steps", "items": [{}] * 13}], "a.items", "The limit is 12"),
        ([{"type": "video", "video_url": "example.com/a.mp4"}], "a.video_url", "YouTube"),
        ([{"type": "form"}, {"type": "form"}], "a", "only one"),
        ([{"type": "../layouts/split"}], "a", "not installed"),
        ([{"type": "text"}] * (MAX_SECTIONS + 1), "a", "50 sections"),
    ],
)
def test_an_invalid_value_is_reported_at_its_path(sections, path, message):
    _, errors = clean([*sections[:-1], sections[-1] | {"id": "a"}])
    assert list(errors) == [path]
    assert message in errors[path]


def test_the_thank_you_page_has_no_form_to_lead_to():
    sections = [make_section("form", id="a"), make_section("call_to_action", id="b")]
    assert list(clean(sections, is_thank_you_page=True)[1]) == ["a", "b.url"]


def test_a_section_whose_type_was_removed_keeps_its_content():
    stored = [{"id": "a", "type": "removed", "hidden": False, "heading": "Kept"}]
    assert clean([stored[0] | {"heading": "Changed"}], stored=stored) == (stored, {})


_keys = st.sampled_from(["id", "hidden", "heading", "text", "url", "image", "layout", "items", "video_url", "label"])
_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("a"),
    lambda children: st.lists(children, max_size=2) | st.dictionaries(_keys, children, max_size=3),
    max_leaves=5,
)


@given(st.lists(st.tuples(st.sampled_from(list(BUILTIN_TYPES)), st.dictionaries(_keys, _values)), max_size=4))
def test_any_json_gives_distinct_ids_a_fixed_point_and_a_page(pairs):
    sections, _ = clean([values | {"type": name} for name, values in pairs])
    assert len({section["id"] for section in sections}) == len(pairs)
    assert clean(sections) == (sections, {})
    assert len(render_html(make_revision(sections=sections), is_draft=True).select("form")) == 1
