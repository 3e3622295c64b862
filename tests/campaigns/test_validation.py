from django.core.exceptions import ValidationError
from django.urls import get_resolver
from hypothesis import given
from hypothesis import strategies as st

from landing.campaigns import validation


@given(st.text("ahtps:/.*;' \n\r,08ü。@", max_size=12), st.sampled_from(["", "http://", "https://*.a."]))
def test_an_origin_is_one_safe_token_in_a_header(text, start):
    try:
        origin = validation.normalize_origin(start + text, wildcard=True)
    except ValidationError:
        return
    assert origin.isascii() and not set(origin) & set(";' \n\r,@")
    assert validation.normalize_origin(origin, wildcard=True) == origin


def test_every_fixed_route_of_the_site_is_reserved():
    def iterate_routes(patterns, prefix=""):
        for entry in patterns:
            route = prefix + str(entry.pattern).lstrip("^")
            yield from iterate_routes(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]

    firsts = {route.partition("/")[0] for route in iterate_routes(get_resolver().url_patterns)}
    assert {"admin", "images"} <= {first for first in firsts if first.isalnum()} <= validation.RESERVED_SLUGS
