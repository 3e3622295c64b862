"""Pages built in memory, with no database."""

from bs4 import BeautifulSoup

from landing.campaigns.models import Campaign, Variant
from landing.pages import rendering, starters
from landing.pages.sections.registry import list_section_types
from tests.support.admin_browser import SITE_URL, route_to_client


def make_section(name, **values):
    """A section as the editor adds it."""
    return (
        {"type": name} | {key: field.default for key, field in list_section_types()[name].all_fields.items()} | values
    )


def make_revision(language="en", **values):
    revision = starters.build_revision({"headline": "Headline"} | values)
    revision.variant = Variant(campaign=Campaign(organisation="Example", language=language))
    return revision


def render_html(revision, **context):
    return BeautifulSoup(rendering.render_landing_page(revision, "", **context).html, "html.parser")


def open_document(page, client, document):
    route_to_client(page, client)
    page.route(f"{SITE_URL}/", lambda route: route.fulfill(headers=document.headers, body=document.html))
    page.goto(SITE_URL)
