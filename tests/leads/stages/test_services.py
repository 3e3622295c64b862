import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from landing.leads import services
from landing.leads.models import QUALIFIED_STAGES, Lead, Review, Stage, StageChange, StageName
from landing.leads.stages.services import StageUpdate, map_stage_name, report_stages, set_stages
from tests.sales.factories import get_time, make_lead


def get_stage(lead):
    return Lead.objects.get(pk=lead.pk).stage


@pytest.mark.parametrize(
    ("updates", "expected"),
    [
        ("rule:qualified rule:disqualified", "disqualified"),
        ("admin:disqualified rule:qualified", "disqualified"),
        ("rule:qualified admin:qualified rule:new", "qualified"),
        ("rule:qualified hubspot:new", "qualified"),
        ("hubspot:qualified hubspot:new", "new"),
        ("deal:won hubspot:qualified", "won"),
        ("deal:lost file:won", "won"),
        ("deal:won admin:lost deal:won", "lost"),
        ("admin:disqualified deal:qualified deal:won deal:new", "disqualified"),
        ("deal:won deal:new", "new"),
        ("hubspot:won deal:qualified", "won"),
        ("deal:won admin:qualified deal:new", "qualified"),
    ],
)
def test_precedence_of_sources(campaign, updates, expected):
    lead = make_lead(campaign)
    for update in updates.split():
        source, stage = update.split(":")
        set_stages([StageUpdate(lead.pk, stage)], source)
    assert get_stage(lead) == expected


def test_older_crm_change_does_not_override_an_edit(campaign):
    lead = make_lead(campaign)
    set_stages([StageUpdate(lead.pk, "disqualified")], "admin")
    assert report_stages([StageUpdate(lead.pk, "opportunity", get_time(2))], "hubspot") == 0
    assert get_stage(lead) == "disqualified"


def test_repeated_report_does_not_undo_an_edit(campaign):
    lead = make_lead(campaign)
    assert report_stages([StageUpdate(lead.pk, "salesqualifiedlead")], "hubspot") == 1
    set_stages([StageUpdate(lead.pk, "disqualified")], "admin")
    assert report_stages([StageUpdate(lead.pk, "Sales Qualified Lead")], "hubspot") == 0
    assert report_stages([StageUpdate(lead.pk, "customer")], "hubspot") == 1


def test_unmapped_name_applies_once_it_is_mapped(campaign):
    lead = make_lead(campaign)
    assert report_stages([StageUpdate(lead.pk, "Demo booked", get_time(3)), StageUpdate(0, "won")], "file") == 0
    name = StageName.objects.get(stage="")
    assert map_stage_name(name, "qualified") == 1
    assert lead.stage_changes.values_list("stage", "detail", "at").get() == ("qualified", "Demo booked", get_time(3))
    map_stage_name(name, "disqualified")
    assert get_stage(lead) == "disqualified"
    map_stage_name(name, StageName.IGNORED)
    assert get_stage(lead) == "new"


def test_review_keeps_the_time_of_qualification_and_follows_the_status(campaign):
    lead = make_lead(campaign, original_tags={"utm_campaign": "Spring"})
    set_stages([StageUpdate(lead.pk, "qualified", get_time(2)), StageUpdate(lead.pk, "won", get_time(9))], "api")
    review = Review.objects.get()
    assert (review.stage, review.at, review.utm_campaign) == ("won", get_time(2).timestamp(), "spring")
    services.mark_as_spam(lead)
    assert not Review.objects.get().is_counted
    services.release_lead(Lead.objects.get())
    assert Review.objects.get().is_counted


def test_stage_history_and_review_always_agree(campaign):
    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.lists(st.tuples(st.sampled_from(StageChange.Source), st.sampled_from(Stage)), max_size=6))
    def check_updates(updates):
        Review.objects.all().delete()
        Lead.objects.all().delete()
        lead = make_lead(campaign)
        for source, stage in updates:
            set_stages([StageUpdate(lead.pk, stage)], source)
            assert set_stages([StageUpdate(lead.pk, stage)], source) == 0
        stage, last = get_stage(lead), lead.stage_changes.order_by("pk").last()
        assert stage == (last.stage if last else "new")
        assert list(Review.objects.values_list("stage", flat=True)) == ([] if stage == "new" else [stage])
        assert Review.objects.filter(stage__in=QUALIFIED_STAGES).exists() == (stage in ("qualified", "won", "lost"))

    check_updates()
