"""Compresses a font to WOFF2, and reads its family, weight and style."""

from io import BytesIO

from fontTools.ttLib import TTFont

from landing.campaigns.converters import Conversion, ConversionError


def convert_font(data: bytes) -> Conversion:
    """The suffix is `-400.woff2`; `-400i.woff2` for an italic; `-100_900.woff2` for a variable font."""
    try:
        font = TTFont(BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)
        family = font["name"].getBestFamilyName() or "Uploaded font"
        weights = [font["OS/2"].usWeightClass]
        for axis in font["fvar"].axes if "fvar" in font else []:
            if axis.axisTag == "wght":
                weights = [axis.minValue, axis.maxValue]
        style = "i" if font["OS/2"].fsSelection & 1 else ""
        if font.flavor != "woff2":
            font.flavor, output = "woff2", BytesIO()
            font.save(output)
            data = output.getvalue()
    except Exception:  # fontTools raises anything from AssertionError to struct.error for a damaged file.
        raise ConversionError("This is not a font that we can read. Please use WOFF2, WOFF, TTF or OTF.") from None
    weight_range = "_".join(str(min(max(round(weight), 1), 1000)) for weight in weights)
    return Conversion({f"-{weight_range}{style}.woff2": data}, family)
