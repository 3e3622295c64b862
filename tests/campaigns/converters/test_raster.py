from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageSequence

from landing.campaigns.converters import ConversionError, raster
from tests.support.admin_forms import make_image


def convert_image(data, purpose="image"):
    return next(iter(raster.convert_image(purpose, data).files.values()))


def make_animation():
    others = [Image.new("RGB", (40, 20), colour) for colour in ("lime", "blue")]
    return make_image(format="GIF", save_all=True, append_images=others, duration=[100, 200, 300], loop=0).read()


@pytest.mark.parametrize("purpose, size", [("image", (20, 60)), ("social_image", (20, 60)), ("favicon", (60, 60))])
def test_a_photo_keeps_its_orientation_and_loses_everything_but_pixels(purpose, size):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "SecretCamera"})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo = make_image((60, 20), "JPEG", exif=exif, comment="SecretNote", icc_profile=profile)
    data = convert_image(photo.read() + b"<script>alert(1)</script>", purpose)
    image = Image.open(BytesIO(data))
    assert image.size == size
    assert not image.getexif() and not image.info.get("icc_profile")
    assert b"Secret" not in data and b"script" not in data


@pytest.mark.parametrize(
    "options, purpose, pixel",
    [
        ({"mode": "RGBA", "colour": (0, 0, 0, 0)}, "image", (0, 0, 0, 0)),
        ({"mode": "RGBA", "colour": (0, 0, 0, 0)}, "social_image", (255, 255, 255, 255)),
        ({"mode": "I;16", "colour": 32896}, "image", (128, 128, 128, 255)),
        ({"mode": "CMYK", "colour": (0, 255, 255, 0), "format": "JPEG"}, "image", (255, 0, 0, 255)),
        ({"mode": "P", "format": "GIF"}, "image", (255, 0, 0, 255)),
    ],
)
def test_every_colour_mode_keeps_its_appearance(options, purpose, pixel):
    image = Image.open(BytesIO(convert_image(make_image(**options).read(), purpose)))
    assert image.convert("RGBA").getpixel((5, 5)) == pytest.approx(pixel, abs=3)


def test_a_large_image_is_downscaled_and_one_past_the_limit_refused():
    assert Image.open(BytesIO(convert_image(make_image((4000, 100)).read()))).size == (2000, 50)
    with pytest.raises(ConversionError, match="megapixels"):
        convert_image(make_image((9000, 8000), mode="1", colour=0).read())


def test_an_animated_gif_keeps_its_frames_and_durations():
    image = Image.open(BytesIO(convert_image(make_animation())))
    frames = [
        (frame.convert("RGB").getpixel((5, 5)), frame.info["duration"]) for frame in ImageSequence.Iterator(image)
    ]
    assert [(pixel.index(max(pixel)), duration) for pixel, duration in frames] == [(0, 100), (1, 200), (2, 300)]
    assert image.info["loop"] == 0


def test_an_animation_that_cannot_be_kept_is_refused(monkeypatch):
    with pytest.raises(ConversionError, match="animated"):
        convert_image(make_animation(), "social_image")
    monkeypatch.setattr(raster, "MAX_FRAMES", 2)
    with pytest.raises(ConversionError, match="more than 2 frames"):
        convert_image(make_animation())


@given(st.sampled_from(raster.FORMATS), st.integers(0, 400), st.binary(max_size=4), st.booleans())
def test_a_damaged_image_is_refused_or_decoded(format, offset, corruption, is_truncated):
    data = make_image(format=format).read()
    offset %= len(data)
    data = data[:offset] + corruption + (b"" if is_truncated else data[offset + len(corruption) :])
    try:
        assert Image.open(BytesIO(convert_image(data, "favicon"))).format == "PNG"
    except ConversionError as error:
        assert "image" in str(error)
