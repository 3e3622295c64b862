"""Storage paths of uploads. They are random and never reused, so images can be cached as immutable."""

import secrets
from pathlib import PurePath


def build_image_path(instance: object, filename: str) -> str:
    return f"images/{secrets.token_hex(12)}{PurePath(filename).suffix.lower()}"


def build_gated_file_path(instance: object, filename: str) -> str:
    """Keep `filename`, which becomes the name of the download."""
    return f"gated/{secrets.token_hex(12)}/{filename}"
