"""Any call may be repeated, in any order, with the workers running or not in between."""

from itertools import count

from django.db.models import Sum
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign, make_destination
from landing.api import sticky_assignment
from landing.delivery.models import Delivery
from landing.rewards.models import Visit
from landing.sales.models import Sale
from tests.api.callers import Caller
from tests.support.visitors import get_totals, process_pending_events

STEPS = ("decide", "lead", "download", "trial", "sale", "workers", "another server")


def test_repeats_in_any_order_count_once(db, redis):
    api, numbers = Caller.with_key(), count()

    @settings(max_examples=10, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.tuples(st.sampled_from(["ann", "bob"]), st.sampled_from(STEPS)), min_size=8, max_size=20))
    def run_steps(steps):
        campaign = make_campaign(f"c{next(numbers)}")
        make_destination(campaign)  # Nothing is sent.
        variants = {}
        for visitor, step in steps:
            decision = api.request_decision(visitor, campaign.slug)
            assert variants.setdefault(visitor, decision["variant"]) == decision["variant"]
            apply_step(api, step, decision)
        process_pending_events()

        did = {step: {visitor for visitor, taken in steps if taken == step} for step in STEPS}
        assert get_totals(campaign) == (len(variants), len(did["lead"]), len(did["lead"] & did["download"]))
        assert Visit.objects.filter(campaign=campaign).aggregate(all=Sum("bonus"))["all"] == 2 * len(did["trial"])
        assert Sale.objects.filter(source=campaign.slug).count() == len(did["sale"])
        assert Delivery.objects.filter(lead__campaign=campaign).count() == len(did["lead"])

    run_steps()


def apply_step(api, step, decision):
    token, visitor = decision["token"], decision["visitor"]
    match step:
        case "lead":
            api.post("leads", token=token, email=f"{visitor}@example.com")
        case "download":
            api.post("rewards", token=token, kind="download")
        case "trial":
            api.post("rewards", token=token, kind="trial", value=2)
        case "sale":
            sale = {"id": visitor, "date": timezone.localdate().isoformat(), "currency": "EUR", "visitor": visitor}
            api.post("sales", source=decision["campaign"], sales=[sale])
        case "workers":
            process_pending_events()
        case "another server":
            sticky_assignment._get_recent_assignment.cache_clear()
