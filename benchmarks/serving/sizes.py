"""The size of each page that a visitor of the demo campaign can get. Styles are inside it, and it loads only images.

This runs in the Django of the site that is measured.
"""

from collections.abc import Iterator

from django.conf import settings

from harness.web import WebVisitor
from landing.campaigns.models import Revision
from landing.pages import layouts, rendering

MAX_KILOBYTES = 50  # KB, not compressed
TOKEN = "0" * 120  # as long as that of a visitor who came with no tags


def _measure_pages() -> Iterator[tuple[str, int]]:
    revisions = list(Revision.objects.select_related("variant__campaign"))
    for revision in revisions:
        yield f"variant `{revision.variant.key}`", _measure_page(revision)
    for layout in layouts.list_layouts():
        for revision in revisions:
            revision.layout = layout
        yield f"the longest variant in layout `{layout}`", max(map(_measure_page, revisions))

    visitor = WebVisitor(settings.DIRECT_URL).open()
    yield "the form with an error", len(visitor.post("no address").data)
    yield "thank you", len(visitor.request("GET", visitor.post("reader@example.com").headers["Location"]).data)
    yield "not found", len(visitor.request("GET", "/nothing-here/").data)


def _measure_page(revision: Revision) -> int:
    return len(rendering.render_landing_page(revision, TOKEN).html.encode())


def print_table() -> None:
    print("| page | KB before images | target | |\n|---|---:|---:|---|")
    for name, size in _measure_pages():
        result = "met" if size < MAX_KILOBYTES * 1000 else "MISSED"
        print(f"| {name} | {size / 1000:.1f} | under {MAX_KILOBYTES} | {result} |")
