from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from harness.campaigns import make_campaign
from landing.leads.models import Lead
from landing.pages.forms import HONEYPOT_FIELD
from tests.support.visitors import Visitor, get_totals, process_pending_events

LIST = "/admin/leads/lead/"


def get_listed_emails(client, query=""):
    return [lead.email.partition("@")[0] for lead, _ in client.get(f"{LIST}?{query}", follow=True).context["rows"]]


def many_held(campaign, count):
    revision = campaign.variants.first().revision
    common = {"campaign": campaign, "revision": revision, "status": "held", "created_at": datetime.now(UTC)}
    emails = [f"held{number}@example.com" for number in range(count)]
    Lead.objects.bulk_create(Lead(email=email, normalized_email=email, visitor=email, **common) for email in emails)


def test_search_and_filters(campaign, editor):
    other = make_campaign("other", keys=["c"], time_zone="Asia/Tokyo")
    Visitor(campaign).open("?gclid=1").submit("ann@example.com", name="Ann Müller", company="100% Cotton")
    Visitor(campaign).submit("bob@example.com", name="Bob Mullen", **{HONEYPOT_FIELD: "x"})
    Visitor(other).submit("cy@example.com")
    other.leads.update(created_at=datetime(2026, 3, 1, 20, tzinfo=UTC))  # In Tokyo it is the next day.
    theirs, variant = f"campaign__id__exact={other.pk}", f"revision__variant__id__exact={other.variants.get().pk}"
    expected = {
        "": ["bob", "ann", "cy"],
        "q=MULLER": ["ann"],
        "q=müll": ["bob", "ann"],
        "q=cotton+ann@": ["ann"],
        "q=%25": ["ann"],
        f"q={other.leads.get().key}": ["cy"],
        "status__exact=held": ["bob"],
        "source=ads": ["ann"],
        theirs: ["cy"],
        variant: ["cy"],
        f"campaign__id__exact={campaign.pk}&{variant}": ["bob", "ann"],
        "until=2026-03-01": ["cy"],
        f"{theirs}&until=2026-03-01": [],
        f"{theirs}&since=2026-03-02&until=2026-03-02": ["cy"],
    }
    assert {query: get_listed_emails(editor, query) for query in expected} == expected
    page = editor.get(f"{LIST}?{variant}").text
    assert "selected>Other<" in page and "selected>Variant c<" in page and ">Variant a</option>" not in page


@pytest.mark.parametrize("query", ["since=soon", "until=0001-01-01", "campaign__id__exact=" + "9" * 30, "source=x"])
def test_a_bad_filter_gets_a_message_and_selects_nothing(campaign, editor, query):
    Visitor(campaign).submit()
    page = editor.get(f"{LIST}?{query}")
    assert 'role="alert"' in page.text and not page.context["rows"]
    editor.post(f"{LIST}review/?{query}", {"decision": "spam", "all_up_to": 10**6})
    assert Lead.objects.get().status == "accepted"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the size of the table")
@pytest.mark.parametrize("query", ["q=held", "campaign__id__exact={}&q=held&source=direct&since=2020-01-01"])
def test_searching_reads_only_an_index(campaign, editor, query):
    Visitor(campaign).submit("held@example.com")
    with CaptureQueriesContext(connection) as queries:
        editor.get(f"{LIST}?{query.format(campaign.pk)}")
    searches = [each["sql"] for each in queries if " LIKE " in each["sql"]]
    plans = [str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()) for sql in searches]
    assert len(plans) == 1 and all("COVERING INDEX" in plan and "TEMP" not in plan for plan in plans)


def test_a_leads_page_shows_its_history_as_text(campaign, editor):
    visitor = Visitor(campaign).open("?utm_source=linkedin&utm_term=<i>&page=1")
    visitor.submit(company="<b>Acme</b>", news="on")
    visitor.download()
    Lead.objects.update(is_simulated=True)
    page = editor.get(Lead.objects.get().get_absolute_url()).text
    assert "<dt>Where you work</dt><dd>&lt;b&gt;Acme&lt;/b&gt;</dd>" in page
    assert "<dt>utm_term</dt><dd>&lt;i&gt;</dd>" in page
    shown = [f"Variant {visitor.variant}, revision 1", "LinkedIn", "You may write to me.", "Downloaded", "Simulated"]
    assert [text for text in shown if text not in page] == []
    assert "&lt;b&gt;Acme" in editor.get(LIST).text


def test_held_leads_show_in_the_sidebar(campaign, editor):
    assert "1 held" not in editor.get(LIST).text
    many_held(campaign, 1)
    assert "1 held" in editor.get(LIST).text


def test_all_matching_takes_every_page_but_no_lead_that_came_later(campaign, editor, finish):
    Visitor(campaign).submit("ann@example.com", **{HONEYPOT_FIELD: "x"})
    many_held(campaign, 120)
    query = "?status__exact=held&q=held"
    newest = editor.get(LIST + query).context["newest"]
    Visitor(campaign).submit("held-later@example.com", **{HONEYPOT_FIELD: "x"})
    job = finish(editor.post(f"{LIST}review/{query}", {"decision": "spam", "all_up_to": newest}))
    assert job.result["summary"] == "Marked 120 leads as spam."
    assert get_listed_emails(editor) == ["held-later", "ann"]
    assert len(get_listed_emails(editor, "status__exact=spam&p=3")) == 20

    finish(editor.post(f"{LIST}review/?status__exact=held", {"decision": "release", "all_up_to": newest + 1}))
    process_pending_events()
    assert get_totals(campaign) == (2, 2, 0)
