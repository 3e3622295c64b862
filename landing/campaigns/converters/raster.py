"""Re-encodes a raster image. Only pixels are kept, which drops embedded scripts and metadata such as GPS positions."""

from contextlib import suppress
from io import BytesIO
from typing import Any

from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence

from landing.campaigns.converters import Conversion, ConversionError
from landing.campaigns.image_names import RENDITION_WIDTHS

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")
MAX_MEGAPIXELS = 65  # of all frames together
MAX_SIDES = {"image": 2000, "social_image": 1600, "favicon": 192}  # pixels, by purpose
MAX_FRAMES = 1000
STRIP_HEIGHT = 64  # rows of output converted at a time
TOO_MANY_PIXELS = f"This image has more than {MAX_MEGAPIXELS} megapixels. Please make it smaller."


def convert_image(purpose: str, data: bytes) -> Conversion:
    """Return the image upright, in sRGB, and within the size for `purpose`."""
    max_side = MAX_SIDES[purpose]
    try:
        with Image.open(BytesIO(data), formats=FORMATS) as source:
            if source.width * source.height > MAX_MEGAPIXELS * 1e6:
                raise ConversionError(TOO_MANY_PIXELS)
            # A camera's MPO file is a JPEG whose further frames are previews.
            if source.format != "MPO" and getattr(source, "is_animated", False):
                return _convert_animation(purpose, source)
            source.draft(None, (max_side, max_side))  # JPEG is downscaled while it is decoded.
            image = _resize_to_srgb(source, max_side)
    except Image.DecompressionBombError:
        raise ConversionError(TOO_MANY_PIXELS) from None
    except OSError, ValueError, SyntaxError, RuntimeError, EOFError, IndexError:  # It differs by Pillow's decoder.
        raise ConversionError("This is not an image that we can read. Please use PNG, JPEG, WebP or GIF.") from None

    dimensions = f"-{image.width}x{image.height}"
    if purpose == "social_image":  # Not every social network reads WebP.
        opaque = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
        return Conversion({f"{dimensions}.jpg": _encode_image(opaque, "JPEG")})
    if purpose == "favicon":
        side = max(image.size)
        square = ImageOps.pad(image.convert("RGBA"), (side, side), color=(0, 0, 0, 0))
        return Conversion({f"-{side}x{side}.png": _encode_image(square, "PNG")})
    files = {f"{dimensions}.webp": _encode_image(image, "WEBP")}
    for width in RENDITION_WIDTHS:
        if width < image.width:
            size = (width, max(round(image.height * width / image.width), 1))
            files[f"{dimensions}.{width}.webp"] = _encode_image(image.resize(size, Image.Resampling.LANCZOS), "WEBP")
    return Conversion(files)


def _convert_animation(purpose: str, source: Image.Image) -> Conversion:
    if purpose != "image":
        raise ConversionError("This image is animated, and only a still image can be used here.")
    frames: list[Image.Image] = []
    durations, pixel_count = [], 0
    play_count = source.info.get("loop", 1)  # 0 is infinite.
    for frame in ImageSequence.Iterator(source):
        pixel_count += frame.width * frame.height
        if len(frames) == MAX_FRAMES or pixel_count > MAX_MEGAPIXELS * 1e6:
            raise ConversionError(
                f"This animation has more than {MAX_FRAMES:,} frames, or {MAX_MEGAPIXELS} megapixels in all its "
                "frames. Please shorten it, or use a video section."
            )
        frames.append(_resize_to_srgb(frame, MAX_SIDES[purpose]))
        durations.append(round(frame.info.get("duration") or 100))  # Browsers show a 0 ms frame for 100 ms.
    first, *others = frames
    data = _encode_image(first, "WEBP", save_all=True, append_images=others, duration=durations, loop=play_count)
    return Conversion({f"-{first.width}x{first.height}-animated.webp": data})


def _resize_to_srgb(source: Image.Image, max_side: int) -> Image.Image:
    """Convert and reduce in strips, so that the only full-size buffer is the decoded source."""
    mode = "RGBA" if source.has_transparency_data else "RGB"
    factor = max(max(source.size) // max_side, 1)
    size = (-(-source.width // factor), -(-source.height // factor))
    image = Image.new("CMYK" if source.mode == "CMYK" else mode, size)
    for top in range(0, source.height, STRIP_HEIGHT * factor):
        strip = source.crop((0, top, source.width, min(top + STRIP_HEIGHT * factor, source.height)))
        if strip.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
            strip = strip.point(lambda value: value / 257)
        image.paste(strip.convert(image.mode).reduce(factor), (0, top // factor))
    image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    if profile := source.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):  # Browsers ignore a broken profile too.
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode=mode) or image
    image.getexif()[ExifTags.Base.Orientation] = source.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(image, in_place=True)
    image = image.convert(mode)
    image.info.clear()
    return image


def _encode_image(image: Image.Image, format: str, **options: Any) -> bytes:
    output = BytesIO()
    image.save(output, format, quality=82, **options)
    return output.getvalue()
