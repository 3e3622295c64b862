import pytest

from landing.leads import spreadsheets
from landing.leads.phones import format_phone
from tests.support.visitors import Visitor


@pytest.mark.parametrize(
    ("typed", "country", "expected"),
    [
        ("+1-555-010-0199", "", "+1 555 010 0199"),
        ("+49 30/1234567", "", "+49 30 1234567"),
        ("+79161234567", "", "+7 916 123 45 67"),
        ("0044 (0)20 7946 0000", "", "+44 20 7946 0000"),
        ("030 1234567", "Germany", "+49 30 1234567"),
        ("0301234567", "", "030 1234567"),
        ("=1+12345", "", "'=1+12345"),
    ],
)
def test_a_phone_is_exported_in_a_form_that_stays_text(typed, country, expected):
    assert spreadsheets.escape_formula(format_phone(typed, {"country": country})) == expected


@pytest.mark.parametrize("typed", ["+49 30/1234567", "030 123 45 67", "0049301234567"])
def test_search_finds_a_phone_however_it_was_typed(campaign, editor, typed):
    Visitor(campaign).submit(phone=typed)
    for query, is_found in [("+49 (0)30 1234567", True), ("0301234567", True), ("123-4567", True), ("7654321", False)]:
        assert ("ann@example.com" in editor.get("/admin/leads/lead/", {"q": query}).text) == is_found
