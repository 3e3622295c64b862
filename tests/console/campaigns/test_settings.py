from datetime import timedelta

import pytest
from django.utils import timezone

from harness.campaigns import make_campaign
from landing.campaigns.models import Campaign
from landing.console.campaigns.views.common import SETTINGS_TABS
from tests.support.admin_forms import CAMPAIGNS_PATH, AdminForm, open_settings_tab
from tests.support.visitors import Visitor, process_pending_events


def test_every_setting_is_on_a_tab_and_saving_it_untouched_changes_nothing(administrator, campaign):
    before, covered = Campaign.objects.values().get(), set()
    for name, tab in SETTINGS_TABS.items():
        assert open_settings_tab(administrator, campaign, name).save()
        covered.update(tab(campaign).stored_fields)
    after = Campaign.objects.values().get()
    assert after.pop("cache_version") > before.pop("cache_version")
    assert after == before
    assert set(before) - covered == {"id", "status", "is_demo", "is_deleting", "created_at", "mail_texts"}


@pytest.mark.parametrize(
    "tab, name, value",
    [
        ("general", "host", "localhost"),
        ("general", "host", "127.0.0.1"),
        ("general", "host", "go.example.com"),
        ("general", "host", "TAKEN.example.com"),
        ("general", "host", "a.example.com/page"),
        ("general", "time_zone", "../UTC"),
        ("general", "next_url", "javascript:alert(1)"),
        ("general", "next_url", "ftp://example.com/"),
        ("page", "language", "English, please"),
        ("privacy", "retention_days", "0"),
        ("privacy", "consent_checkbox", "on"),
        ("privacy", "refused_domains", "https://example.com/about"),
        ("learning", "submit_reward", "nan"),
        ("learning", "download_reward", "-1"),
        ("learning", "learner", "oracle"),
        ("learning", "interval_estimate-floor", "7"),
        ("embed", "embed_origins", "*"),
        ("embed", "embed_origins", "https://*.example.com"),
        ("tags", "tag_origins", "https://example.com;script-src"),
        ("tags", "tag_origins", "'unsafe-inline'"),
        ("tags", "tag_origins", "https://*.com"),
        ("tags", "analytics_tag", "G-12345"),
        ("tags", "analytics_tag", "<script>track()<b>"),
        ("tags", "tag_origins", "http://127.0.0.1:8000"),
    ],
)
def test_a_bad_setting_is_refused_at_its_field(administrator, campaign, settings, tab, name, value):
    settings.SITE_URL = "https://go.example.com"
    Campaign.objects.create(slug="other", host="taken.example.com")
    form = open_settings_tab(administrator, campaign, tab)
    assert not form.save(**{name: value})
    assert form.html.select(".problem:not(:empty)")
    assert Campaign.objects.get(pk=campaign.pk).cache_version == campaign.cache_version


def test_lists_are_stored_normalized(editor, campaign):
    open_settings_tab(editor, campaign, "embed").save(embed_origins="WWW.Example.com/, http://münchen.example:80")
    open_settings_tab(editor, campaign, "privacy").save(refused_domains="@Rival.example\r\nrival.example")
    campaign.refresh_from_db()
    assert campaign.embed_origins == "https://www.example.com\nhttp://xn--mnchen-3ya.example"
    assert campaign.refused_domains == "rival.example"


def test_only_the_chosen_learners_parameters_are_kept(editor, campaign):
    assert open_settings_tab(editor, campaign, "learning").save(**{"interval_estimate-floor": "0.1"})
    assert Campaign.objects.get().learner_parameters == {"floor": 0.1}
    assert open_settings_tab(editor, campaign, "learning").save(learner="equal_split")
    assert Campaign.objects.get().learner_parameters == {}


def test_addresses_are_free_and_never_the_sites_own(editor, campaign):
    for address in "Admin", "GUIDE", "--", "a/b":
        assert not AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name="New", slug=address)
    for name in "Guide", "API", "白書", "Großkunden", "Blåbær Øst":
        assert AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name=name)
    assert set(Campaign.objects.values_list("slug", flat=True)) == {
        "guide",
        "guide-2",
        "api-2",
        "campaign",
        "grosskunden",
        "blabaer-ost",
    }


@pytest.mark.parametrize("status, address", [("draft", "moved"), ("live", "guide")])
def test_the_address_is_fixed_once_published(editor, redis, status, address):
    campaign = make_campaign(keys=[], status=status)
    assert open_settings_tab(editor, campaign, "general").save(slug="moved")
    assert Campaign.objects.get().slug == address


def test_a_campaign_answers_on_its_own_host_and_the_admin_does_not(editor, campaign):
    assert open_settings_tab(editor, campaign, "general").save(host="https://Guide.example.com/")
    process_pending_events()
    visitor = Visitor(campaign, HTTP_HOST="guide.example.com")
    visitor.path = "/"
    visitor.submit()
    assert visitor.download().status_code == 200
    assert visitor.client.get("/admin/login/").status_code == 400


@pytest.mark.parametrize(
    "tab, change, warning",
    [
        ("general", {"host": ""}, "guide.example.com will stop working"),
        ("general", {"file_kept": ""}, "download links"),
    ],
)
def test_a_change_that_breaks_or_erases_is_confirmed_first(editor, redis, tab, change, warning):
    campaign = make_campaign(host="guide.example.com")
    form = open_settings_tab(editor, campaign, tab)
    assert not form.save(**change)
    assert warning in form.errors
    assert Campaign.objects.get().cache_version == campaign.cache_version
    assert form.save()


def test_only_an_admin_sets_retention_after_confirming_the_count(editor, administrator, campaign):
    for index in range(3):
        Visitor(campaign).submit(f"lead{index}@example.com")
    campaign.leads.exclude(email="lead0@example.com").update(created_at=timezone.now() - timedelta(days=2))
    editor_form = open_settings_tab(editor, campaign, "privacy")
    assert "retention_days" not in editor_form.values
    assert editor_form.save(retention_days="1")
    form = open_settings_tab(administrator, campaign, "privacy")
    assert not form.save(retention_days="1")
    assert "erases 2 leads for good" in form.errors
    assert Campaign.objects.get().retention_days is None
    assert form.save()
    assert open_settings_tab(editor, campaign, "privacy").save(retention_days="")
    assert Campaign.objects.get().retention_days == 1


def test_with_no_file_a_lead_goes_on_to_the_booking_page(editor, redis):
    AdminForm(editor, f"{CAMPAIGNS_PATH}add/").save(name="Call", next_url="book.example.com/ann?at=9")
    campaign = Campaign.objects.get()
    AdminForm(editor, f"{CAMPAIGNS_PATH}{campaign.pk}/variants/add/").save()
    editor.post(f"{CAMPAIGNS_PATH}{campaign.pk}/do/publish/")
    response = Visitor(campaign).submit(name="Ann")
    assert response["Refresh"] == "0; url=https://book.example.com/ann?at=9"
    assert "data-download" not in response.text
    assert campaign.leads.count() == 1


def test_stale_settings_overwrite_nothing_silently(editor, administrator, campaign):
    same_tab, other_tab = open_settings_tab(editor, campaign, "page"), open_settings_tab(editor, campaign, "privacy")
    open_settings_tab(administrator, campaign, "page").save(title="Theirs")
    assert other_tab.save(consent_text="Mine")
    assert not same_tab.save(description="Mine")
    assert Campaign.objects.values_list("title", "consent_text").get() == ("Theirs", "Mine")


def test_an_editor_cannot_reach_the_tags(editor, campaign):
    assert editor.post(f"{CAMPAIGNS_PATH}{campaign.pk}/settings/tags/").status_code == 403
    assert open_settings_tab(editor, campaign, "embed").save(
        analytics_tag="<script>1</script>", tag_origins="example.com"
    )
    assert Campaign.objects.values_list("analytics_tag", "tag_origins").get() == ("", "")
