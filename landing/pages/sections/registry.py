"""The available section types: the built-in ones, and every `sections/<name>.py` in a template directory."""

import logging
import re
import runpy
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from landing.pages.sections.base import Section
from landing.pages.sections.builtin import BUILTIN_TYPES

logger = logging.getLogger(__name__)

_BUILTIN = {name: section_class(name) for name, section_class in BUILTIN_TYPES.items()}
_NAME_PATTERN = re.compile(r"[a-z][a-z0-9_-]{0,59}")


def list_section_types() -> dict[str, Section]:
    section_types = dict(_BUILTIN)
    for directory in reversed(settings.TEMPLATE_DIRECTORIES):
        for path in sorted((directory / "sections").glob("*.py")):
            if _NAME_PATTERN.fullmatch(path.stem) and (section_type := _load_type(path, path.stat().st_mtime_ns)):
                section_types[path.stem] = section_type
    return section_types


@lru_cache(maxsize=200)
def _load_type(path: Path, modified_at: int) -> Section | None:
    """Instantiate the last Section subclass that the file defines. `modified_at` is only part of the cache key."""
    try:
        namespace = runpy.run_path(str(path), run_name=__name__)
        classes = [value for value in namespace.values() if isinstance(value, type) and issubclass(value, Section)]
        return [value for value in classes if value.__module__ == __name__][-1](path.stem)
    except Exception:  # An operator's mistake must not take the pages down.
        logger.exception("The section type in %s could not be loaded.", path)
        return None
