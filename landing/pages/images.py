"""Resolves an image's name, which is a storage name or a built-in illustration, to what an `<img>` needs."""

import colorsys
from typing import NamedTuple

from django.template.loader import render_to_string

from landing.campaigns import image_names
from landing.pages.colours import WHITE, mix_colours

# Width and height, by the name of the template in templates/illustrations/. They are drawn in the page's accent colour.
ILLUSTRATIONS = {
    "dashboard": (1200, 720),
    "chart": (800, 600),
    "workflow": (800, 600),
    "checklist": (800, 600),
    "pages": (800, 600),
    "book": (600, 780),
    "phones": (720, 760),
    "buildings": (800, 720),
    "mosaic": (800, 600),
    "waves": (1600, 900),
}
ILLUSTRATION_NAMES = {f"assets/illustrations/{key}.svg": key for key in ILLUSTRATIONS}


class ImageSource(NamedTuple):
    url: str
    dimensions: tuple[int, int] | None = None
    srcset: str = ""


def is_image_name(name: str) -> bool:
    return name in ILLUSTRATION_NAMES or bool(image_names.NAME_PATTERN.fullmatch(name))


def get_image_source(name: str | None, accent: str) -> ImageSource | None:
    if not name:
        return None
    if name in ILLUSTRATION_NAMES:
        return ImageSource(f"/{name}?accent={accent.removeprefix('#')}", ILLUSTRATIONS[ILLUSTRATION_NAMES[name]])
    dimensions, renditions = image_names.get_dimensions(name), image_names.list_renditions(name)
    candidates = renditions | {dimensions[0]: name} if dimensions and renditions else {}
    return ImageSource(f"/{name}", dimensions, ", ".join(f"/{path} {width}w" for width, path in candidates.items()))


def render_illustration(key: str, accent: str) -> str:
    hue, _, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(accent[1:])))
    analogous = colorsys.hls_to_rgb((hue + 0.07) % 1, 0.66, min(saturation, 0.85))
    colours = {
        "accent": accent,
        "second": "#" + bytes(round(channel * 255) for channel in analogous).hex(),
        "deep": mix_colours(accent, "#0b1020", 0.55),
        "ink": mix_colours(accent, "#0b1020", 0.86),
        "mid": mix_colours(accent, WHITE, 0.5),
        "light": mix_colours(accent, WHITE, 0.78),
        "pale": mix_colours(accent, WHITE, 0.92),
    }
    width, height = ILLUSTRATIONS[key]
    return render_to_string(f"illustrations/{key}.svg", {"width": width, "height": height, **colours})
