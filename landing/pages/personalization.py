"""A rendered page with slots for what the URL's query fills in: keywords, and prefilled fields."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from html import escape
from typing import NamedTuple
from urllib.parse import unquote_plus

from landing.pages import keywords
from landing.pages.forms import LeadForm

MAX_PARAMETER_LENGTH = 2000  # characters, as written in the URL

_PIECE = re.compile(
    r"<!--prefill (?P<field>\w+)-->(?P<widget>.*?)<!--/prefill-->"
    # These hold code, or a visitor's own answers.
    r"|(?P<verbatim><(?P<element>script|style|textarea)\b.*?</(?P=element)>|<input\b[^>]*>)"
    # A keyword never becomes part of a link or of an attribute.
    r"|(?P<markup><a\s.*?</a>|<option\b[^<]*|<[^>]*>)"
    r"|(?P<text>[^<]+|<)",
    re.DOTALL,
)


class _Slot(NamedTuple):
    position: int  # in PageTemplate._parts
    parameter: re.Pattern[str]
    render: Callable[[str], bytes]  # from the parameter's raw value; empty to keep the default


class PageTemplate:
    """`form` is the page's unbound form, if its fields may be prefilled. `token` is replaced at each `render`."""

    def __init__(self, html: str, form: LeadForm | None = None, token: str = "") -> None:
        self._parts: list[bytes] = []
        self._slots: list[_Slot] = []
        self._token_positions: list[int] = []
        static: list[str] = []

        def flush_static() -> None:
            first, *others = "".join(static).split(token) if token else ["".join(static)]
            static.clear()
            self._parts.append(first.encode())
            for text in others:
                self._token_positions.append(len(self._parts))
                self._parts += [b"", text.encode()]

        def add_slot(name: str, default: str, render: Callable[[str], bytes]) -> None:
            flush_static()
            parameter = re.compile(rf"(?:^|[?&;]){name}=([^&]{{1,{MAX_PARAMETER_LENGTH}}})(?:&|$)", re.IGNORECASE)
            self._slots.append(_Slot(len(self._parts), parameter, render))
            self._parts.append(default.encode())

        for piece in _PIECE.finditer(html):
            if piece["field"] and form:
                add_slot(piece["field"], piece["widget"], lru_cache(64)(partial(_render_field, form, piece["field"])))
            elif piece["text"]:
                text, *rest = keywords.PLACEHOLDER.split(piece["text"])
                static.append(text)
                for name, letter_case, fallback, text in zip(*[iter(rest)] * 4, strict=True):
                    add_slot(name, fallback, partial(_render_keyword, letter_case))
                    static.append(text)
            else:
                static.append(piece["widget"] or piece["verbatim"] or keywords.fill_fallbacks(piece[0]))
        flush_static()

    def render(self, query: str, token: str = "") -> bytes:
        """`query` is a raw query string, decoded as Latin-1 as WSGI does it."""
        parts = self._parts.copy()
        for position in self._token_positions:
            parts[position] = token.encode()
        if query:
            for position, parameter, render in self._slots:
                if (match := parameter.search(query)) and (content := render(match[1])):
                    parts[position] = content
        return b"".join(parts)


def _decode_value(raw_value: str) -> str:
    return unquote_plus(raw_value.encode("latin-1", "replace").decode(errors="replace"))


@lru_cache(maxsize=4096)
def _render_keyword(letter_case: str | None, raw_value: str) -> bytes:
    return escape(keywords.format_keyword(_decode_value(raw_value), letter_case)).encode()


def _render_field(form: LeadForm, name: str, raw_value: str) -> bytes:
    return form.render_prefilled_widget(name, _decode_value(raw_value)).encode()
