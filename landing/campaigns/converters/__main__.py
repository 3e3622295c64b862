"""`python -m landing.campaigns.converters PURPOSE`: convert standard input, and write the result as JSON."""

import json
import resource
import sys
from base64 import b64encode
from contextlib import suppress

from landing.campaigns.converters import Conversion, ConversionError
lazy from landing.campaigns.converters import fonts, raster, svg

CPU_LIMIT_SECONDS = 60
MEMORY_LIMIT_BYTES = 600 * 2**20  # A PNG at the pixel limit decodes to 260 MB.


def convert_file(purpose: str, data: bytes) -> Conversion:
    if purpose == "font":
        return fonts.convert_font(data)
    if purpose != "social_image" and data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return svg.sanitize_svg(data)
    return raster.convert_image(purpose, data)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
    with suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    try:
        files, label = convert_file(sys.argv[1], sys.stdin.buffer.read())
    except ConversionError as error:
        json.dump({"error": str(error)}, sys.stdout)
    else:
        encoded = {suffix: b64encode(data).decode() for suffix, data in files.items()}
        json.dump({"files": encoded, "label": label}, sys.stdout)


if __name__ == "__main__":
    main()
