"""Checks that a gated file's signature matches its suffix. It is only served as an attachment."""

import codecs
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File

MAX_STEM_LENGTH = 60  # characters; at four bytes each, the name still fits any file system


def _is_text(head: bytes) -> bool:
    return b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


_ZIP_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".zip")
# Each check receives the file's first 1,024 bytes.
SIGNATURE_CHECKS: dict[str, Callable[[bytes], bool]] = {
    ".pdf": lambda head: b"%PDF-" in head,
    **dict.fromkeys(_ZIP_SUFFIXES, lambda head: head.startswith(b"PK\x03\x04")),
    **dict.fromkeys((".doc", ".xls", ".ppt"), lambda head: head.startswith(b"\xd0\xcf\x11\xe0")),
    **dict.fromkeys((".csv", ".txt"), _is_text),
    ".mp4": lambda head: head[4:8] == b"ftyp",
}


def validate_document(upload: File[Any]) -> File[Any]:
    name = PurePath(upload.name or "")
    suffix = name.suffix.lower()
    if suffix not in SIGNATURE_CHECKS:
        raise ValidationError(f"We do not take this type of file. Please use one of: {', '.join(SIGNATURE_CHECKS)}.")
    if not SIGNATURE_CHECKS[suffix](upload.read(1024)):
        raise ValidationError(f"This is not really a {suffix} file. Please export it again.")
    upload.seek(0)
    upload.name = name.stem[:MAX_STEM_LENGTH] + suffix
    return upload
