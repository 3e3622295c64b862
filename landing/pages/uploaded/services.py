"""Store an upload, and make a revision of it."""

import gzip
import mimetypes
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from selectolax.lexbor import LexborHTMLParser
lazy from bs4 import UnicodeDammit

from landing.campaigns.models import Revision, UploadedPage
from landing.pages.uploaded import archive, detection, dom, scripts
from landing.pages.uploaded.references import ReferenceResolver
from landing.pages.uploaded.rendering import OWN_FORM

MAX_TAGS = 40_000  # Parsing time grows with the square of the nesting depth.
END_POSITION = "end"  # of our own form; any other position is the number of the block before it
MAX_ORIGINS = 50
MAX_MISSING_LISTED = 20
UNUSED_RETENTION = timedelta(days=1)

COMPRESSED_SUFFIXES = (".css", ".js", ".mjs", ".svg", ".json", ".ttf", ".otf")  # stored with a .gz beside them
_ASSET_TYPES = ("image/", "video/", "audio/", "font/")
_ASSET_SUFFIXES = (*COMPRESSED_SUFFIXES, *archive.HTML_SUFFIXES, ".eot", ".pdf", ".vtt", ".webmanifest", ".wasm")
# The scripts by which form services take a form for themselves.
_FORM_SERVICE_SCRIPTS = (
    "script[src*=sb-forms], script[src*=mc-validate], script[src*=formspree], script[src*=web3forms]"
)


def store_page(upload: IO[bytes], filename: str, entry: str = "") -> UploadedPage:
    """Raise ValidationError, with nothing stored, if `upload` is not a page within the limits."""
    files = archive.list_files(upload, filename)
    page = UploadedPage(filename=filename[-200:], entry=archive.find_entry(files, entry))
    page.paths = [path for path in files if _is_asset(path) and path != page.entry]
    resolver = ReferenceResolver({page.entry, *page.paths}, page.entry, page.asset_prefix)
    source = _decode_html(files[page.entry]())
    document = LexborHTMLParser(source)
    if document.body is None or not document.body.css_first("body *"):
        raise ValidationError("This file has no page in it.")
    dom.remove_elements(document, f"base, meta[charset], meta[http-equiv], {_FORM_SERVICE_SCRIPTS}")
    resolver.rewrite_page(document)
    title = document.css_first("title") or document.css_first("h1")
    page.findings = {
        "title": dom.get_text(title)[:200] if title else "",
        "has_doctype": "<!doctype" in source[:4000].lower(),
        "forms": detection.detect_forms(document),
        "blocks": detection.detect_blocks(document),
        "script_count": scripts.count_scripts(document),
    }
    page.html = document.html or ""
    scripts.remove_scripts(page.html)  # It must not fail later, for a visitor.
    try:
        for path in page.paths:
            _store_asset(page.asset_prefix + path, _rewrite_asset(path, files[path](), resolver))
        upload.seek(0)
        default_storage.save(page.original_name, File(upload))
    except BaseException:
        _delete_files(page)
        raise
    page.findings["origins"] = list(resolver.origins)[:MAX_ORIGINS]
    page.findings["missing"] = list(resolver.missing)[:MAX_MISSING_LISTED]
    page.save()
    return page


def apply_page(revision: Revision, page: UploadedPage, *, origins: list[str], allows_scripts: bool) -> None:
    """Make the unsaved `revision` show `page`, with every form that has an email field, or else with our own."""
    forms = {form["index"]: form["fields"] for form in page.findings["forms"] if has_email_field(form["fields"])}
    revision.uploaded_page, revision.url = page, ""
    revision.headline = page.findings["title"] or revision.variant.campaign.name
    revision.external = {
        "origins": [origin for origin in page.findings["origins"] if origin in origins],
        "allows_scripts": allows_scripts and page.findings["script_count"] > 0,
        "position": "0" if page.findings["blocks"] else END_POSITION,
    }
    set_forms(revision, forms or {OWN_FORM: build_own_fields("Email")})


def set_forms(revision: Revision, forms: dict[str, list[detection.Spec]]) -> None:
    """Also set `fields`, from which exports and the API learn every column. There only the email is required."""
    revision.external = revision.external | {"forms": forms}
    specs = {spec["name"]: spec for form in forms.values() for spec in form}
    revision.fields = [
        {key: value for key, value in spec.items() if key != "controls"} | {"required": name == "email"}
        for name, spec in specs.items()
    ]


def has_email_field(specs: list[detection.Spec]) -> bool:
    return any(spec["name"] == "email" for spec in specs)


def build_own_fields(label: str) -> list[dict[str, Any]]:
    return [{"name": "email", "label": label, "kind": "email", "required": True, "controls": ["0"]}]


def describe_findings(revision: Revision) -> Iterator[str]:
    """Yield sentences on what was found in the revision's page, and what was done with it."""
    assert revision.uploaded_page is not None
    findings, settings = revision.uploaded_page.findings, revision.external
    if OWN_FORM in settings["forms"]:
        yield "The page has no form with an email field, so ours was added."
    else:
        yield f"Forms taken over: {len(settings['forms'])}."
    if findings["script_count"] and not settings["allows_scripts"]:
        yield "Its scripts were removed, so menus and animations may not work. Only an admin can allow them."
    if blocked := [origin for origin in findings["origins"] if origin not in settings["origins"]]:
        yield f"Not yet approved, and so blocked: {', '.join(blocked)}."
    if findings["missing"]:
        yield f"Named but not in the upload: {', '.join(findings['missing'])}."


def delete_unused_pages(now: datetime) -> None:
    for page in UploadedPage.objects.filter(revisions=None, created_at__lt=now - UNUSED_RETENTION):
        _delete_files(page)
        page.delete()


def _decode_html(content: bytes) -> str:
    if len(content) > archive.MAX_HTML_BYTES or len(re.findall(rb"<[a-zA-Z]", content)) > MAX_TAGS:
        limit = archive.MAX_HTML_BYTES // archive.MEGABYTE
        raise ValidationError(f"The page's HTML is too large. The limit is {limit} MB and {MAX_TAGS:,} tags.")
    return (UnicodeDammit(content, is_html=True).unicode_markup or "").replace("\0", "")


def _is_asset(path: str) -> bool:
    """Server code, sources and configuration files are left out, since every asset is public."""
    return path.endswith(_ASSET_SUFFIXES) or (mimetypes.guess_file_type(path)[0] or "").startswith(_ASSET_TYPES)


def _rewrite_asset(path: str, content: bytes, resolver: ReferenceResolver) -> bytes:
    if posixpath.splitext(path)[1] != ".css":
        return content
    return resolver.rewrite_css(content.decode(errors="surrogateescape"), path).encode(errors="surrogateescape")


def _store_asset(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))
    if name.endswith(COMPRESSED_SUFFIXES):
        default_storage.save(f"{name}.gz", ContentFile(gzip.compress(content, 6)))


def _delete_files(page: UploadedPage) -> None:
    for path in page.paths:
        default_storage.delete(page.asset_prefix + path)
        default_storage.delete(f"{page.asset_prefix}{path}.gz")
    default_storage.delete(page.original_name)
