"""Reduces an SVG to an allowlist of drawing elements, with no script, link or reference to another file."""

import re
from xml.etree import ElementTree

from landing.campaigns.converters import Conversion, ConversionError

MAX_BYTES = 2 * 2**20
MAX_DEPTH = 100  # nested elements
NAMESPACE = "http://www.w3.org/2000/svg"

_ELEMENT = re.compile(
    r"svg|g|defs|symbol|use|switch|title|desc|style|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|textPath"
    r"|image|clipPath|mask|pattern|marker|linearGradient|radialGradient|stop|filter|fe[A-Z]\w+"
)
_RENAMED_ATTRIBUTES = {"{http://www.w3.org/1999/xlink}href": "href"}
_LOCAL_REFERENCE = re.compile(r"#|data:image/(png|jpe?g|gif|webp);base64,")
# A backslash could spell any of the others as a CSS escape.
_EXTERNAL_CSS = re.compile(r"""@import[^;]*;?|(url|image-set|src)\((?![\s'"]*(#|data:))[^)]*\)?|\\""", re.IGNORECASE)
_LENGTH = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)(px|pt|mm|cm|in)?\s*")
_PIXELS_PER_UNIT = {None: 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}


def sanitize_svg(data: bytes) -> Conversion:
    if len(data) > MAX_BYTES:
        raise ConversionError(f"This SVG is too large. The limit is {MAX_BYTES // 2**20} MB.")
    try:
        root = ElementTree.fromstring(data.lstrip())  # Expat loads no external entity, and limits entity expansion.
    except ElementTree.ParseError, ValueError, LookupError:
        raise ConversionError("This is not an image that we can read. Please export the SVG again.") from None
    if _get_local_name(root) != "svg":
        raise ConversionError("This is not an image that we can read. Please use SVG, PNG, JPEG, WebP or GIF.")
    _sanitize_element(root, 0)
    width, height = _normalize_dimensions(root)
    root.set("xmlns", NAMESPACE)
    return Conversion({f"-{width}x{height}.svg": ElementTree.tostring(root, encoding="utf-8")})


def _get_local_name(element: ElementTree.Element) -> str:
    return element.tag.removeprefix(f"{{{NAMESPACE}}}")


def _sanitize_element(element: ElementTree.Element, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ConversionError(f"This SVG nests more than {MAX_DEPTH} elements. Please export it again, or as a PNG.")
    name = _get_local_name(element)
    element.tag = "g" if name == "a" else name
    attributes = {_RENAMED_ATTRIBUTES.get(key, key): value for key, value in element.attrib.items()}
    element.attrib = {
        key: _remove_external_css(value)
        for key, value in attributes.items()
        if not key.lower().startswith(("on", "{")) and (key != "href" or _LOCAL_REFERENCE.match(value))
    }
    if name == "style":
        element.text, element[:] = _remove_external_css("".join(element.itertext())), []
    element[:] = [child for child in element if (tag := _get_local_name(child)) == "a" or _ELEMENT.fullmatch(tag)]
    for child in element:
        _sanitize_element(child, depth + 1)


def _remove_external_css(css: str) -> str:
    return _EXTERNAL_CSS.sub(" none ", css)


def _normalize_dimensions(root: ElementTree.Element) -> tuple[int, int]:
    """Give `root` a viewBox and a size in pixels. Its longer side is 2,000, since a vector image has no resolution."""
    lengths = [_LENGTH.fullmatch(root.get(name, "")) for name in ("width", "height")]
    if "viewBox" not in root.attrib and all(lengths):
        sides = (float(length[1]) * _PIXELS_PER_UNIT[length[2]] for length in lengths if length)
        root.set("viewBox", "0 0 {} {}".format(*sides))
    try:
        _, _, width, height = map(float, root.get("viewBox", "").replace(",", " ").split())
        size = [round(side * 2000 / max(width, height)) for side in (width, height) if side > 0]
        root.attrib |= {name: str(max(side, 1)) for name, side in zip(("width", "height"), size, strict=True)}
    except ValueError, OverflowError:
        raise ConversionError("This SVG has no size. Please export it again with a viewBox.") from None
    return int(root.attrib["width"]), int(root.attrib["height"])
