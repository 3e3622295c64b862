from html import escape
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.campaigns.models import Revision
from landing.leads.models import Lead
from landing.pages.personalization import PageTemplate
from tests.support.visitors import Visitor, process_pending_events

FIELDS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True, "prefill": True},
    {"name": "name", "label": "Name", "kind": "text"},
    {"name": "country", "label": "Country", "kind": "country", "prefill": True},
    {"name": "plan", "label": "Plan", "kind": "radio", "choices": ["Free", "Team"], "prefill": True},
    {"name": "tools", "label": "Tools", "kind": "multiple", "choices": ["CRM", "Ads"]},
    {"name": "seats", "label": "Seats", "kind": "number"},
    {"name": "notes", "label": "Notes", "kind": "long_text"},
    {"name": "partner", "label": "Partner", "kind": "hidden", "default": "none"},
]


@pytest.mark.parametrize(
    ("placeholder", "value", "expected"),
    [
        ("{utm_term|software}", "", "software"),
        ("{utm_term:title|software}", "+crm for R&D", "Crm For R&amp;D"),
        ("{utm_term:upper|software}", "[größe]", "GRÖSSE"),
        ("{utm_term:sentence|software}", "iso 27001 audit", "Iso 27001 audit"),
        ("{utm_term|software}", "顧客管理", "顧客管理"),
        *(
            ("{utm_term|software}", value, "software")
            for value in [
                "visit evil.example",
                "call 555 0100",
                "call ５５５ ０１００",
                "a@b",
                "<b>",
                "{keyword}",
                "x" * 61,
            ]
        ),
    ],
)
def test_a_keyword_is_shown_unless_it_could_pass_for_a_message(placeholder, value, expected):
    assert (
        PageTemplate(f"<h1>{placeholder}</h1>").render(f"a=1&utm_term={quote(value)}")
        == f"<h1>{expected}</h1>".encode()
    )


@given(st.text(st.characters(codec="utf-8")))
def test_a_keyword_changes_no_markup_link_or_answer(value):
    html = '<p title="{k|t}">{k|text}</p><a href="/">{k|link}</a><input value="{k|x}"><textarea>{k|y}</textarea>'
    rendered = PageTemplate(html).render(f"k={quote(value)}").decode()
    text = BeautifulSoup(rendered, "html.parser").p.text
    assert rendered == f'<p title="t">{escape(text)}</p><a href="/">link</a>' + html.partition("</a>")[2]
    assert len(text) <= 60


def test_a_keyword_is_served_with_no_query_and_outlives_an_error(campaign, django_assert_num_queries):
    for variant in campaign.variants.all():
        variant.add_revision(Revision(headline="Try {utm_term:upper|our tool}"), reset_baseline=False)
    process_pending_events()
    with django_assert_num_queries(0):
        visitor = Visitor(campaign).open("?utm_term=crm")
    for page in (visitor.page, visitor.submit("not an address")):
        assert BeautifulSoup(page.text, "html.parser").h1.text.strip() == "Try CRM"
        assert "utm_term:" not in page.text


def test_only_marked_fields_are_prefilled_and_every_kind_is_stored(db, redis):
    campaign = make_campaign(fields=FIELDS, file="", next_url="https://book.example/?e={email}&n={name}&x={unknown}")
    assert 'value="none"' in Visitor(campaign).open().page.text
    visitor = Visitor(campaign).open("?email=a+b@example.com&name=No&country=Japan&plan=Gold&partner=%22%3E%3Cb%3E")
    form = BeautifulSoup(visitor.page.text, "html.parser").form
    assert form.select_one("[name=email]")["value"] == "a+b@example.com"
    assert form.select_one("option[selected]").text == "Japan"
    assert not form.select("[name=name][value], [checked], b")

    answers = {"name": "Zoë & Co", "country": "Japan", "plan": "Team", "seats": "12", "notes": "One\r\nTwo"}
    thanks = visitor.submit(tools=["Ads", "CRM"], **answers)
    assert Lead.objects.get().answers == answers | {"notes": "One\nTwo", "tools": "Ads; CRM", "partner": '"><b>'}
    assert thanks["Refresh"] == "0; url=https://book.example/?e=ann%40example.com&n=Zo%C3%AB%20%26%20Co&x="


def test_the_consent_text_takes_links_and_nothing_else(db, redis):
    text = "See the [terms](https://example.com/t), [this](javascript:alert(1)) and <b>that</b>."
    form = BeautifulSoup(Visitor(make_campaign(consent_text=text)).open().page.text, "html.parser").form
    assert [(link["href"], link["target"]) for link in form.select("a")] == [("https://example.com/t", "_blank")]
    assert "<b>that</b>" in form.text
