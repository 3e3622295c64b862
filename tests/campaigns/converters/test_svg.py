import pytest

from landing.campaigns.converters import ConversionError
from landing.campaigns.converters.svg import sanitize_svg


def build_svg(content, attributes='viewBox="0 0 40 10"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {namespaces} {attributes}>{content}</svg>".encode()


def test_shapes_gradients_and_styles_are_kept():
    content = '<style>.a{fill:url(#g)}</style><linearGradient id="g" /><path id="p" class="a" d="M0 0h9" />'
    output = sanitize_svg(build_svg(content + '<use xlink:href="#p"/>')).files["-2000x500.svg"]
    assert content + '<use href="#p" />' in output.decode()


@pytest.mark.parametrize(
    "content",
    [
        "<script>unsafe()</script>",
        '<path onload="unsafe()" ONCLICK="unsafe()"/>',
        '<a xlink:href="javascript:unsafe()"><path/></a>',
        '<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">unsafe</p></foreignObject>',
        '<set attributeName="href" to="javascript:unsafe()"/>',
        '<image href="unsafe.png"/><use href="data:image/svg+xml,unsafe"/>',
        '<style>@import "unsafe.css"; a { fill: URL( "unsafe.svg") }</style><path style="fill:url(unsafe.svg)"/>',
    ],
)
def test_scripts_and_external_references_are_removed(content):
    assert b"unsafe" not in sanitize_svg(build_svg(content)).files["-2000x500.svg"]


def test_a_size_without_a_view_box_becomes_one():
    assert (
        b'viewBox="0 0 96.0 192.0"' in sanitize_svg(build_svg("", 'width="1in" height="192"')).files["-1000x2000.svg"]
    )


@pytest.mark.parametrize(
    "data, message",
    [
        (b"<html></html>", "not an image"),
        (b"<svg", "not an image"),
        (build_svg("", 'width="100%"'), "no size"),
        (build_svg("", 'viewBox="0 0 nan 0"'), "no size"),
        (build_svg("<g>" * 200 + "</g>" * 200), "nests"),
        (build_svg(" " * 2**21), "2 MB"),
    ],
    ids=range(6),
)
def test_an_unusable_svg_is_refused(data, message):
    with pytest.raises(ConversionError, match=message):
        sanitize_svg(data)
