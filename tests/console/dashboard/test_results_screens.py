import re
import time

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from harness.campaigns import make_campaign
from landing.campaigns.models import Campaign, Variant
from landing.console.dashboard.views import PAGE_SIZE
from landing.queues.models import Experiment
from landing.rewards.periods import DAY
from tests.reports.factories import add_counts
from tests.support.results_screen import fetch_page, get_results_url, get_text
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, process_pending_events


def test_a_newcomer_sees_each_ctr_and_their_lead_on_the_first_screen(campaign):
    visitor = Visitor(campaign).open()
    visitor.submit("ann@example.com")
    process_pending_events()
    editor = signed_in("Editor")
    page = fetch_page(editor, "/admin/")
    assert "100.0%" in page.select_one(f"[data-key={visitor.variant}]").text
    assert len(page.select("[data-key]")) == 2
    assert "ann@example.com" in fetch_page(editor, page.select_one(".db-leads a")["href"]).text


def test_a_viewer_sees_the_results_but_no_person_and_nothing_to_change(campaign):
    Visitor(campaign).submit("ann@example.com")
    process_pending_events()
    viewer, editor = signed_in("Viewer"), signed_in("Editor")
    secrets = ["ann@example.com", "/admin/leads/", "/admin/simulate/", "/campaign/add/"]
    seen, allowed = (who.get("/admin/").text + who.get(get_results_url(campaign)).text for who in (viewer, editor))
    assert [secret for secret in secrets if secret in allowed] == secrets
    assert [secret for secret in secrets if secret in seen] == []
    assert fetch_page(viewer, get_results_url(campaign)).select_one("[data-total=leads]").text == "1"


def test_outsiders_and_staff_with_no_role_see_no_campaign(campaign, client):
    for path in ("/admin/", get_results_url(campaign)):
        assert client.get(path, headers={"X-Refresh": "1"}).url.startswith("/admin/login/")
    client.force_login(User.objects.create_user("new", is_staff=True), "django.contrib.auth.backends.ModelBackend")
    assert client.get(get_results_url(campaign)).status_code == 403
    assert campaign.name not in fetch_page(client, "/admin/").text


@pytest.mark.parametrize(
    ("keys", "status", "words"),
    [
        ("ab", "live", "Waiting for the first visitor"),
        ("", "draft", "No variants yet"),
        ("a", "archived", "No visitors"),
    ],
)
def test_a_campaign_with_no_data_says_so(db, redis, keys, status, words):
    campaign = make_campaign(keys=keys, status=status)
    assert words in fetch_page(signed_in("Viewer"), get_results_url(campaign)).text


def test_names_stay_text(campaign):
    Campaign.objects.update(name="<u>Guide</u>")
    campaign.variants.update(name='"><u>Page</u>')
    add_counts(campaign, "a", 200, 10)
    add_counts(campaign, "b", 200, 30)
    admin = signed_in("Admin")
    for path in ("/admin/", "/admin/?q=<u>", get_results_url(campaign)):
        page = fetch_page(admin, path)
        assert "<u>Page</u>" in page.text
        assert page.find("u") is None


def test_a_refresh_brings_only_the_figures(campaign):
    add_counts(campaign, "a", 200, 10, 4)
    part = fetch_page(signed_in("Viewer"), get_results_url(campaign), headers={"X-Refresh": "1"})
    assert part.find("html") is None
    assert [cell.text for cell in part.select("[data-key=a] td:not(.db-wide)")[:3]] == ["200", "10", "4"]
    assert part.select_one("[data-key=a] [data-ctr]").text == "5.0%"


def test_many_campaigns_are_paged_live_first_with_no_more_queries(campaign):
    viewer = signed_in("Viewer")
    with CaptureQueriesContext(connection) as few:
        viewer.get("/admin/")
    queries = len(few)
    Campaign.objects.bulk_create(Campaign(slug=f"draft-{n}", name=f"Draft {n}") for n in range(PAGE_SIZE + 4))
    with CaptureQueriesContext(connection) as many:
        first = fetch_page(viewer, "/admin/").select("[data-campaign]")
    assert len(many) == queries
    assert (len(first), first[0]["data-campaign"]) == (PAGE_SIZE, "guide")
    assert len(fetch_page(viewer, "/admin/?page=99").select("[data-campaign]")) == 5
    assert [card["data-campaign"] for card in fetch_page(viewer, "/admin/?q=draft+13").select("[data-campaign]")] == [
        "draft-13"
    ]


def test_the_overview_totals_real_campaigns_beside_the_previous_period(campaign):
    add_counts(campaign, "a", 200, 10)
    add_counts(campaign, "a", 100, 20, at=time.time() - 40 * DAY)
    add_counts(make_campaign("other"), "b", 100, 5)
    add_counts(make_campaign("demo", is_demo=True), "a", 900, 90)
    viewer = signed_in("Viewer")
    leads = fetch_page(viewer, "/admin/").select_one("[data-total=leads]")
    assert get_text(leads.parent) == "Leads 15 −25% was 20"
    lines = viewer.get("/admin/dashboard/export.csv?range=all").text.splitlines()[1:]
    assert sorted(line.split(",")[:3] for line in lines) == [["guide", "300", "30"], ["other", "100", "5"]]


def test_experiments_are_in_the_sidebar_only_once_there_is_one(db, redis):
    viewer = signed_in("Viewer")
    assert "/admin/experiments/" not in viewer.get("/admin/").text
    Experiment.objects.create(name="queue", title="Queue")
    assert "/admin/experiments/" in viewer.get("/admin/").text


def test_a_draft_shows_the_weeks_that_its_variants_need(db, redis):
    editor = signed_in("Editor")

    def get_weeks(campaign):
        return int(re.search(r"in about (\d+) week", fetch_page(editor, campaign.get_absolute_url()).text)[1])

    small, large = make_campaign("small", status="draft"), make_campaign("large", keys="abcdef", status="draft")
    Variant.objects.update(status="draft")
    default_weeks = get_weeks(large)
    assert get_weeks(small) < default_weeks
    add_counts(make_campaign("running"), "a", 3000, 150)
    assert get_weeks(large) < default_weeks
