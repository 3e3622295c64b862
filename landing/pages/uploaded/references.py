"""Point a page's references at its stored assets, and list the other sites that it loads from."""

import posixpath
import re
from collections.abc import Container
from urllib.parse import quote, unquote, urlsplit

from django.core.exceptions import ValidationError
from selectolax.lexbor import LexborHTMLParser, LexborNode

from landing.campaigns.validation import normalize_origin
from landing.pages.third_party_tags import find_tag_origins
from landing.pages.uploaded import dom
from landing.pages.uploaded.archive import normalize_path

_LOADING_ATTRIBUTES = {"src", "poster", "background", "href", "xlink:href", "data-src", "data-bg"}
_LOADING_RELATIONS = re.compile(r"stylesheet|icon|preload", re.IGNORECASE)
_TEXT_ATTRIBUTES = {"alt", "title", "value", "placeholder", "name", "id", "class", "download", "aria-label"}
_CSS_URL = re.compile(
    r"""(?P<prefix>url\(\s*["']?|@import\s*["'])(?P<url>(?<=["'])[^"'\n]{1,2000}|[^"'\s)]{1,2000})""", re.IGNORECASE
)
_SRCSET_URL = re.compile(r"(?P<prefix>(?:\A|,\s|(?<=[wx]),)\s*)(?P<url>[^\s,]\S*[^\s,])")
# The hosts from which another host's style sheets or scripts go on to load.
_COMPANION_ORIGINS = {
    "https://fonts.googleapis.com": "https://fonts.gstatic.com",
    "https://use.typekit.net": "https://p.typekit.net",
    "https://kit.fontawesome.com": "https://ka-f.fontawesome.com",
}


class ReferenceResolver:
    """Collects `origins` and `missing` paths while it rewrites the page at `entry` and its style sheets."""

    def __init__(self, paths: Container[str], entry: str, asset_prefix: str) -> None:
        self.origins: dict[str, None] = {}
        self.missing: dict[str, None] = {}
        self._paths, self._entry, self._asset_prefix = paths, entry, asset_prefix

    def rewrite_page(self, document: LexborHTMLParser) -> None:
        for node in document.css("*"):
            for name, value in node.attributes.items():
                if value and (new_value := self._rewrite_attribute(node, name, value)) != value:
                    node.attrs[name] = new_value
                    dom.remove_attributes(node, "integrity")  # A style sheet may have been rewritten.
        for style in document.css("style"):
            if (css := self.rewrite_css(style.text(), self._entry)) != style.text():
                style.inner_html = css
        for script in document.css("script:not([src]):not([type*=json])"):
            # Vendors' loader snippets name their own hosts.
            self.origins |= dict.fromkeys(find_tag_origins(script.text()))

    def rewrite_css(self, css: str, path: str) -> str:
        return _CSS_URL.sub(lambda match: match["prefix"] + self._resolve_url(match["url"], path, True), css)

    def _rewrite_attribute(self, node: LexborNode, name: str, value: str) -> str:
        if name in _TEXT_ATTRIBUTES or name.startswith("on"):
            return value
        if name == "style":
            return self.rewrite_css(value, self._entry)
        if name.endswith("srcset"):
            return _SRCSET_URL.sub(
                lambda match: match["prefix"] + self._resolve_url(match["url"], self._entry, True), value
            )
        is_link = node.tag in ("a", "area", "base") or (
            node.tag == "link" and not _LOADING_RELATIONS.search(dom.get_attribute(node, "rel"))
        )
        # Any other attribute may name a file for a script, as data-background does.
        return self._resolve_url(value, self._entry, name in _LOADING_ATTRIBUTES and not is_link)

    def _resolve_url(self, url: str, referrer_path: str, is_loaded: bool) -> str:
        """Return the asset's URL if `url` names a file of the upload, and otherwise `url`."""
        try:
            parts = urlsplit(url.strip())
        except ValueError:
            return url
        if parts.netloc and parts.scheme in ("", "http", "https"):
            if is_loaded:
                self._add_origin(f"{parts.scheme or 'https'}://{parts.netloc}")
            return url if parts.scheme or not is_loaded else f"https:{url.strip()}"
        if parts.scheme or not parts.path:
            return url
        path = find_asset(unquote(parts.path), referrer_path, self._entry, self._paths)
        if path is None:
            if is_loaded:
                self.missing[parts.path[:200]] = None
            return url
        if path == self._entry:
            return f"#{parts.fragment}"
        return f"/{self._asset_prefix}{quote(path)}" + (f"#{parts.fragment}" if parts.fragment else "")

    def _add_origin(self, url: str) -> None:
        try:
            origin = normalize_origin(url)
        except ValidationError:
            return
        self.origins |= dict.fromkeys([origin, _COMPANION_ORIGINS.get(origin, origin)])


def find_asset(reference: str, referrer_path: str, entry: str, paths: Container[str]) -> str | None:
    """A `reference` that begins with a slash is looked up from the page's directory, and then from the zip's root."""
    directories = [posixpath.dirname(entry), ""] if reference.startswith("/") else [posixpath.dirname(referrer_path)]
    candidates = (normalize_path(posixpath.join(directory, reference.lstrip("/"))) for directory in directories)
    return next((path for path in candidates if path in paths), None)
