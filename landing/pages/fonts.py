"""Web fonts: the bundled families, and uploaded ones. `Design.heading_font` describes how a font is named."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from landing.campaigns.models import Upload

BUNDLED_DIRECTORY = Path(__file__).parent / "assets" / "fonts"
BUNDLED_FONTS = {
    "dm-sans": "DM Sans",
    "fraunces": "Fraunces (serif)",
    "inter": "Inter",
    "manrope": "Manrope",
    "newsreader": "Newsreader (serif)",
    "plus-jakarta-sans": "Plus Jakarta Sans",
    "space-grotesk": "Space Grotesk",
}
MAX_FACES = 20  # files of an uploaded family; their names must fit the model's column

_UNICODE_RANGES = {
    "latin": "U+20-FF,U+131,U+152-153,U+2BC,U+2C6,U+2DA,U+2DC,U+2000-206F,U+20AC,U+2122,U+2191,U+2193,U+2212",
    "latin-ext": "U+100-130,U+132-151,U+154-17F,U+218-21B,U+1E9E",
}
_UPLOADED_FACE = re.compile(r"assets/fonts/([0-9a-f]{24})-(\d+(?:_\d+)?)(i?)\.woff2", re.ASCII)


class FontFace(NamedTuple):
    url: str
    weight: str  # a CSS value: "400", or "400 800" for a variable font
    is_italic: bool = False
    unicode_range: str = ""


class Font(NamedTuple):
    family: str
    faces: list[FontFace]
    is_serif: bool = False

    def find_face(self, weight: int) -> FontFace:
        """Return the upright face that is nearest to `weight`."""

        def compute_distance(face: FontFace) -> tuple[bool, int]:
            weights = list(map(int, face.weight.split()))
            return face.is_italic, max(weights[0] - weight, weight - weights[-1], 0)

        return min(self.faces, key=compute_distance)


def get_font(name: str) -> Font | None:
    if name in BUNDLED_FONTS:
        faces = [
            FontFace(f"/assets/fonts/{name}-{subset}.woff2", "400 800", unicode_range=unicode_range)
            for subset, unicode_range in _UNICODE_RANGES.items()
        ]
        return Font(f"web-{name}", faces, BUNDLED_FONTS[name].endswith("(serif)"))
    matches = list(_UPLOADED_FACE.finditer(name))
    faces = [FontFace(f"/{match[0]}", match[2].replace("_", " "), bool(match[3])) for match in matches]
    return Font(f"web-{matches[0][1]}", faces) if faces else None


def list_uploaded_fonts() -> dict[str, str]:
    """Return each uploaded family's label by its name. Of two files with one weight and style, the newer counts."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for upload in Upload.objects.filter(purpose="font", is_in_library=True).order_by("pk"):
        families[upload.label][upload.name.rpartition("-")[2]] = upload.name
    return {" ".join(list(faces.values())[-MAX_FACES:]): label for label, faces in sorted(families.items())}
