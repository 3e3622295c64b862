"""Derives every colour of a public page from the two that a marketer picks, keeping WCAG AA contrast."""

import re
from dataclasses import dataclass

WHITE = "#ffffff"
BLACK = "#000000"
RED = "#c81e1e"

TEXT_CONTRAST = 4.5  # WCAG 1.4.3
CONTROL_CONTRAST = 3.0  # WCAG 1.4.11
VISIBLE_CONTRAST = 1.3  # Minimum contrast of a button with its background.
CORRECTION_STEPS = 50  # A colour is corrected 2% at a time, so it changes no more than it must.


@dataclass(frozen=True)
class Surface:
    """An area of a page. `text`, `muted`, `link`, `error` and `edge` are legible on both `fill` and `shade`."""

    fill: str
    shade: str  # Panels, and the far end of gradients.
    text: str
    muted: str
    link: str  # The accent, as far as it can be read here.
    error: str
    edge: str  # The border of a form field.
    line: str  # Decorative rules.
    button: str
    on_button: str

    @property
    def is_dark(self) -> bool:
        return _choose_text_colour(self.fill) == WHITE


@dataclass(frozen=True)
class Palette:
    """The surfaces that layouts are built from. Each is also a CSS class of the same name."""

    page: Surface  # The background, exactly as picked.
    brand: Surface  # The accent.
    card: Surface  # White.
    night: Surface  # Nearly black, with a hint of the accent.


def build_palette(accent: str, background: str) -> Palette:
    for colour in (accent, background):
        # These values are printed into a style sheet, where HTML escaping protects nothing.
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
            raise ValueError(f"{colour!r} is not a colour of the form #rrggbb")
    accent, background = accent.lower(), background.lower()
    # Mid-tone accents look better slightly deepened under white text than unchanged under black.
    if compute_contrast(accent, WHITE) >= CONTROL_CONTRAST:
        accent = _shift_to_contrast(accent, BLACK, against=(WHITE,), ratio=TEXT_CONTRAST)
    tint = (1 - _compute_luminance(accent)) ** 3  # Bright accents, yellow above all, turn muddy in the dark.
    return Palette(
        page=_build_surface(background, mix_colours(background, accent, 0.09), accent),
        brand=_build_surface(
            accent, mix_colours(accent, _invert_text_colour(_choose_text_colour(accent)), 0.4), accent
        ),
        card=_build_surface(WHITE, mix_colours(WHITE, accent, 0.06), accent),
        night=_build_surface(
            mix_colours("#090c18", accent, 0.12 * tint), mix_colours("#1a2140", accent, 0.36 * tint), accent
        ),
    )


def compute_contrast(first: str, second: str) -> float:
    """The WCAG contrast ratio, from 1 to 21."""
    darker, lighter = sorted((_compute_luminance(first), _compute_luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def _build_surface(fill: str, shade: str, accent: str) -> Surface:
    text_colour = _choose_text_colour(fill)
    shade = _shift_to_contrast(shade, _invert_text_colour(text_colour), against=(text_colour,), ratio=TEXT_CONTRAST)

    def ensure_contrast(colour: str, ratio: float = TEXT_CONTRAST) -> str:
        return _shift_to_contrast(colour, text_colour, against=(fill, shade), ratio=ratio)

    text = ensure_contrast(mix_colours("#0b0f19", accent, 0.08) if text_colour == BLACK else WHITE)
    button = accent if compute_contrast(accent, fill) >= VISIBLE_CONTRAST else text
    return Surface(
        fill=fill,
        shade=shade,
        text=text,
        muted=ensure_contrast(mix_colours(text, fill, 0.26)),
        link=ensure_contrast(
            accent, TEXT_CONTRAST if text_colour == BLACK else 7
        ),  # Dim accents look muddy on a dark fill.
        error=ensure_contrast(RED),
        edge=ensure_contrast(mix_colours(fill, text, 0.3), CONTROL_CONTRAST),
        line=mix_colours(fill, text, 0.13),
        button=button,
        on_button=_choose_text_colour(button),
    )


def _shift_to_contrast(colour: str, target: str, *, against: tuple[str, ...], ratio: float) -> str:
    """The first colour on the way to `target` that has the contrast `ratio` with all of `against`."""
    for step in range(CORRECTION_STEPS):
        candidate = mix_colours(colour, target, step / CORRECTION_STEPS)
        if all(compute_contrast(candidate, other) >= ratio for other in against):
            return candidate
    return target


def _choose_text_colour(fill: str) -> str:
    """White where it is legible, else black, which then has a contrast above 21 / 4.5."""
    return WHITE if compute_contrast(fill, WHITE) >= TEXT_CONTRAST else BLACK


def _invert_text_colour(text_colour: str) -> str:
    return BLACK if text_colour == WHITE else WHITE


def mix_colours(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _compute_luminance(colour: str) -> float:
    channels = (value / 255 for value in bytes.fromhex(colour[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
