import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from landing.core.emails import get_email_domain, is_free_mail, normalize_email


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (" Ann@Example.COM\t", "ann@example.com"),
        ("\u00a0ann@example.com", "ann@example.com"),
        ("jose\u0301@example.com", "JOSÉ@example.com"),
        ("josé@MÜNCHEN.example", "josé@xn--mnchen-3ya.example"),
        ("ann@mu\u0308nchen.example", "ann@XN--MNCHEN-3YA.example"),
        ("ann@straße.example", "ann@xn--strae-oqa.example"),
    ],
)
def test_spellings_of_one_address_are_equal(one, other):
    assert normalize_email(one) == normalize_email(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.nn@example.com", "ann@example.com"),
        ("ann+news@example.com", "ann@example.com"),
        ("josé@example.com", "jose@example.com"),
        ("ann@straße.example", "ann@strasse.example"),
    ],
)
def test_different_addresses_stay_apart(one, other):
    assert normalize_email(one) != normalize_email(other)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters()), st.text(st.characters()))
def test_any_text_has_a_key_that_is_its_own_key(local, host):
    key = normalize_email(f"{local}@{host}")
    assert normalize_email(key) == key


def test_domain():
    assert get_email_domain(" Ann@München.example ") == "xn--mnchen-3ya.example"
    assert get_email_domain('"a@b"@example.com') == "example.com"
    assert get_email_domain("nobody") == ""


def test_free_mail():
    assert all(map(is_free_mail, ["gmail.com", " GMX.de", "proton.me", "privaterelay.appleid.com"]))
    assert not any(map(is_free_mail, ["example.com", "", "münchen.example"]))
