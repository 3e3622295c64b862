import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from landing.pages.colours import build_palette, compute_contrast

colours = st.binary(min_size=3, max_size=3).map(lambda rgb: "#" + rgb.hex())


@pytest.mark.parametrize(
    ("first", "second", "ratio"),
    [
        ("#000000", "#ffffff", 21),
        ("#123456", "#123456", 1),
        ("#ffffff", "#767676", 4.54),  # The lightest grey that passes on white.
        ("#ff0000", "#000000", (0.2126 + 0.05) / 0.05),
        ("#0000ff", "#000000", (0.0722 + 0.05) / 0.05),
    ],
)
def test_contrast_is_the_wcag_ratio(first, second, ratio):
    assert compute_contrast(first, second) == pytest.approx(ratio, abs=0.005)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(accent=colours, background=colours)
@example(accent="#ffffff", background="#ffffff")
@example(accent="#000000", background="#000000")
@example(accent="#777777", background="#767676")  # Either side of the switch from black text to white.
@example(accent="#ffff00", background="#ff0000")
def test_any_two_colours_give_legible_pages(accent, background):
    result = build_palette(accent, background)
    assert result.page.fill == background
    for surface in (result.page, result.brand, result.card, result.night):
        for ground in (surface.fill, surface.shade):
            for text in (surface.text, surface.muted, surface.link, surface.error):
                assert compute_contrast(text, ground) >= 4.5
            assert compute_contrast(surface.edge, ground) >= 3
        assert compute_contrast(surface.on_button, surface.button) >= 4.5
        assert compute_contrast(surface.button, surface.fill) >= 1.3


def test_a_legible_accent_is_used_as_picked():
    result = build_palette("#4F46E5", "#FFFFFF")
    assert result.brand.fill == result.page.button == result.page.link == "#4f46e5"


def test_a_bright_accent_keeps_its_colour_and_takes_dark_text():
    page = build_palette("#facc15", "#111111").page
    assert (page.button, page.on_button) == ("#facc15", "#000000")


def test_a_mid_tone_accent_is_deepened_just_enough_for_white_text():
    page = build_palette("#3b82f6", "#ffffff").page
    assert page.on_button == "#ffffff"
    assert 4.5 <= compute_contrast(page.button, page.on_button) < 4.8


@pytest.mark.parametrize("bad", ["", "red", "#fff", "4f46e5", "#4f46e5\n", "#4f46e5}body{display:none"])
def test_anything_but_six_hex_digits_is_refused(bad):
    for pair in ((bad, "#ffffff"), ("#ffffff", bad)):
        with pytest.raises(ValueError, match="#rrggbb"):
            build_palette(*pair)
