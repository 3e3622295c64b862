"""The available layouts: every template in a `layouts` directory. See docs/layouts.md."""

import re
from typing import NamedTuple

from django.conf import settings

DEFAULT_LAYOUT = "split"
_NAME_PATTERN = re.compile(r"[a-zA-Z0-9][\w-]{0,59}", re.ASCII)  # A leading underscore marks an include.
_DESCRIPTION_PATTERN = re.compile(r"\{#(.*?)#\}")


class Layout(NamedTuple):
    name: str
    description: str

    @property
    def title(self) -> str:
        return re.sub(r"[-_]", " ", self.name).capitalize()


def list_layouts() -> dict[str, Layout]:
    layouts: dict[str, Layout] = {}
    for directory in settings.TEMPLATE_DIRECTORIES:
        for path in (directory / "layouts").glob("*.html"):
            if _NAME_PATTERN.fullmatch(path.stem):
                comment = _DESCRIPTION_PATTERN.match(path.read_text(encoding="utf-8-sig", errors="replace"))
                layouts.setdefault(path.stem, Layout(path.stem, comment[1].strip() if comment else ""))
    return {name: layouts[name] for name in sorted(layouts, key=lambda name: (name != DEFAULT_LAYOUT, name))}
