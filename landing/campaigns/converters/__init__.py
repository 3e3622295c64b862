"""Converters of uploaded files. They run in a child process (see `__main__`), so none of them imports Django."""

from typing import NamedTuple


class ConversionError(Exception):
    """The file is refused. The message is displayed to the user."""


class Conversion(NamedTuple):
    files: dict[str, bytes]  # By the suffix of the storage name. The first is the primary file.
    label: str = ""  # A name read from the content, such as a font's family.
