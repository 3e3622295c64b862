"""An HTML document for visitors, with the content security policy that fits it."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.csp import CSP, build_policy

STYLE_ELEMENT = re.compile(r"<style>(.*?)</style>", re.DOTALL)

type Policy = Mapping[str, list[str]]

BASE_POLICY: Policy = {"base-uri": [CSP.NONE], "frame-ancestors": [CSP.SELF]}


class Document(NamedTuple):
    html: str
    headers: dict[str, str]

    def to_response(self, status: int = 200) -> HttpResponse:
        return HttpResponse(self.html, status=status, headers=self.headers)


def render_message(title: str, text: str, language: str = "en") -> Document:
    context = {"title": title, "message": text, "language": language, "noindex": True}
    return build_document(render_to_string("pages/message.html", context))


def build_document(html: str, directives: Policy | None = None) -> Document:
    """The policy allows only the page's own styles, images and fonts. `directives` add to it or replace its own."""
    policy: Policy = {
        "default-src": [CSP.NONE],
        "script-src": [CSP.NONE],
        "style-src": hash_sources(STYLE_ELEMENT.findall(html)) or [CSP.NONE],
        "img-src": [CSP.SELF, "data:"],
        "font-src": [CSP.SELF],
        "form-action": [CSP.SELF],
        **BASE_POLICY,
        **(directives or {}),
    }
    return Document(html, build_headers(policy))


def build_headers(policy: Policy) -> dict[str, str]:
    return {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": build_policy(policy),
        # A page holds one visitor's token, so no proxy may store it. With `no-store`, Back would lose the answers.
        "Cache-Control": "private, no-cache",
    }


def hash_sources(sources: Iterable[str]) -> list[str]:
    return [f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in sources]
