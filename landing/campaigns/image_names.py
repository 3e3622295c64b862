"""An image's storage name encodes its dimensions and renditions, so a page is rendered without a query.

`images/<id>-1600x900.webp` has a rendition `images/<id>-1600x900.640.webp` for each smaller width in RENDITION_WIDTHS.
"""

import re

RENDITION_WIDTHS = (160, 320, 480, 720, 960, 1280, 1600)  # pixels
# Images stored by data format 1 have no dimensions in their names.
NAME_PATTERN = re.compile(
    r"images/[0-9a-f]{24}(?:-(?P<width>\d{1,5})x(?P<height>\d{1,5})(?P<animated>-animated)?)?"
    r"\.(?P<format>png|jpe?g|webp|gif|svg)",
    re.ASCII,
)


def get_dimensions(name: str) -> tuple[int, int] | None:
    match = NAME_PATTERN.fullmatch(name)
    return (int(match["width"]), int(match["height"])) if match and match["width"] else None


def list_renditions(name: str) -> dict[int, str]:
    """Return the storage names of the downscaled copies, by width."""
    match = NAME_PATTERN.fullmatch(name)
    if not match or not match["width"] or match["animated"] or match["format"] != "webp":
        return {}
    stem = name.removesuffix(".webp")
    return {width: f"{stem}.{width}.webp" for width in RENDITION_WIDTHS if width < int(match["width"])}
