import pytest

from harness.campaigns import make_campaign
from landing.campaigns import jobs
from landing.campaigns.models import Campaign
from landing.jobs.models import Job
from landing.jobs.services import run_job
from landing.leads.models import Lead
from landing.optimization import weights
from landing.rewards.models import Visit
from tests.support.admin_forms import CAMPAIGNS_PATH, AdminForm
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, get_totals, process_pending_events


def post_action(client, campaign, action, key=None):
    path = campaign.variants.get(key=key).get_absolute_url() if key else f"{CAMPAIGNS_PATH}{campaign.pk}/do/"
    response = client.post(f"{path}{action}/", follow=True)
    process_pending_events()
    campaign.refresh_from_db()
    return response.text


def get_statuses(campaign):
    return [variant.status for variant in campaign.variants.all()]


def sample_served_variants(campaign):
    return {Visitor(campaign).open().variant for _ in range(10)}


def test_a_campaign_is_hidden_until_it_is_published_with_a_variant(editor, redis):
    assert AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name="Café guide")
    campaign = Campaign.objects.get(slug="cafe-guide")
    assert "no variant to show" in post_action(editor, campaign, "publish")
    for _ in range(2):
        assert AdminForm(editor, f"{CAMPAIGNS_PATH}{campaign.pk}/variants/add/").save()
    assert Visitor(campaign).open().page.status_code == 404
    post_action(editor, campaign, "discard", "variant-a")
    post_action(editor, campaign, "publish")
    assert sample_served_variants(campaign) == {"variant-b"}


def test_pausing_loses_no_result_and_no_open_form(editor, campaign):
    visitor = Visitor(campaign).open()
    key = visitor.variant
    post_action(editor, campaign, "pause", key)
    assert key not in sample_served_variants(campaign)
    visitor.submit()
    page = post_action(editor, campaign, "resume", key)
    assert get_statuses(campaign) == ["live", "live"]
    assert get_totals(campaign) == (11, 1, 0)
    assert campaign.leads.get().revision.variant.key == key
    assert f"Variant {key} is live" in page


def test_a_late_variant_waits_as_a_draft_and_then_gets_a_fair_trial(editor, campaign):
    for number in range(60):
        visitor = Visitor(campaign).open()
        if number % 6 == 0:
            visitor.submit(f"lead{number}@example.com")
    AdminForm(editor, f"{CAMPAIGNS_PATH}{campaign.pk}/variants/add/").save(name="Late")
    process_pending_events()
    assert "late" not in sample_served_variants(campaign)
    post_action(editor, campaign, "resume", "late")
    assert weights.get_snapshot(campaign.pk).overall[campaign.variants.get(key="late").revision.action] > 0.2
    assert get_totals(campaign) == (70, 10, 0)


def test_undoing_a_promotion_resumes_only_what_it_paused(editor, redis):
    campaign = make_campaign(keys="abcd")
    post_action(editor, campaign, "pause", "a")
    post_action(editor, campaign, "promote", "c")
    assert sample_served_variants(campaign) == {"c"}
    post_action(editor, campaign, "archive", "d")
    post_action(editor, campaign, "undo-promotion")
    assert get_statuses(campaign) == ["paused", "live", "live", "archived"]
    post_action(editor, campaign, "restore", "d")
    post_action(editor, campaign, "promote", "d")
    assert sample_served_variants(campaign) == {"d"}


@pytest.mark.parametrize("promoted_keys", ["a", "aa", "ab", "ba", "ad"])
def test_undoing_a_promotion_pauses_a_variant_that_was_paused_before(editor, redis, promoted_keys):
    campaign = make_campaign(keys="abcd")
    for key in "ad":
        post_action(editor, campaign, "pause", key)
    for key in promoted_keys:
        post_action(editor, campaign, "promote", key)
        assert [variant.key for variant in campaign.variants.filter(status="live")] == [key]
    post_action(editor, campaign, "undo-promotion")
    assert get_statuses(campaign) == ["paused", "live", "live", "paused"]


@pytest.mark.parametrize("action", ["pause", "archive", "discard"])
def test_the_last_live_variant_stays(editor, campaign, action):
    post_action(editor, campaign, "pause", "a")
    post_action(editor, campaign, action, "b")
    assert sample_served_variants(campaign) == {"b"}


def test_an_archived_campaign_comes_back_as_it_was(editor, campaign):
    AdminForm(editor, f"{CAMPAIGNS_PATH}{campaign.pk}/variants/add/").save()
    post_action(editor, campaign, "archive")
    assert Visitor(campaign).open().page.status_code == 410
    assert campaign.get_absolute_url() not in editor.get(CAMPAIGNS_PATH).text
    assert campaign.get_absolute_url() in editor.get(f"{CAMPAIGNS_PATH}?archived&q=gui").text
    post_action(editor, campaign, "restore")
    assert (campaign.status, get_statuses(campaign)) == ("live", ["live", "live", "draft"])


def test_deleting_takes_an_admin_an_archived_campaign_and_its_address(editor, administrator, campaign, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH_SIZE", 2)
    other, path = make_campaign("other"), f"{CAMPAIGNS_PATH}{campaign.pk}/delete/"
    for number in range(5):
        Visitor(campaign).submit(f"lead{number}@example.com")
    Visitor(other).submit()
    administrator.post(path, {"address": "guide"})
    post_action(editor, campaign, "archive")
    assert editor.post(path, {"address": "guide"}).status_code == 403
    assert "its 5 leads" in administrator.post(path, {"address": "yes"}).text
    assert not Job.objects.exists()

    administrator.post(path, {"address": "guide"})
    assert "being deleted" in post_action(editor, campaign, "restore")
    assert campaign.status == "archived"
    run_job(Job.objects.get().pk, 0)
    assert list(Campaign.objects.all()) == [other]
    assert (Lead.objects.count(), Visit.objects.count(), get_totals(other)) == (1, 1, (1, 1, 0))


def test_a_viewer_looks_and_changes_nothing(campaign, client, editor):
    viewer, campaign_path, variant = (
        signed_in("Viewer"),
        f"{CAMPAIGNS_PATH}{campaign.pk}/",
        campaign.variants.first().get_absolute_url(),
    )
    assert "formaction" not in viewer.get(f"{campaign_path}change/").text
    assert "Guide" in viewer.get(CAMPAIGNS_PATH).text
    paths = [f"{CAMPAIGNS_PATH}add/", "/admin/brand/uploads/image/", variant, f"{variant}clone/", f"{variant}pause/"]
    for path in paths + [
        campaign_path + end for end in ("delete/", "do/archive/", "settings/delivery/", "variants/add/")
    ]:
        assert viewer.post(path).status_code == 403
        assert "/login/" in client.post(path).url
    assert editor.get(f"{variant}pause/").status_code == 405
