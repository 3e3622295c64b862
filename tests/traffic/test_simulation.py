import csv
import json

import pytest

from harness.campaigns import make_campaign, make_destination
from landing.delivery.models import Delivery
from landing.leads.models import Lead
from landing.serving import simulation
from landing.traffic import demos, populations
from landing.traffic.client import SimulationError
from tests.support.visitors import Visitor, get_totals, process_pending_events


def test_the_best_variant_gets_most_visitors_and_all_are_counted(stack):
    run = json.loads(stack.run_command("simulate_traffic", "--fresh", "--visitors=2100", "--seed=1", "--json").stdout)
    counted = stack.get_stats(run["campaign"])["variants"]
    assert [(row["visitors"], row["leads"]) for row in counted] == [
        (r["visitors"], r["leads"]) for r in run["variants"]
    ]
    assert sum(row["visitors"] for row in counted) == 2100
    assert counted[0]["visitors"] < 700
    assert max(counted, key=lambda row: row["weight"])["key"] != "long-form"
    stack.run_command("rebuild", run["campaign"], "--check")


def test_a_real_campaign_gets_a_copy_that_reaches_nobody(db, redis):
    campaign = make_campaign(host="go.example.com")
    make_destination(campaign)
    demo = demos.get_or_create_demo(campaign)
    assert (demo.is_demo, demo.destinations.count(), demo.host) == (True, 0, "")
    assert [variant.revision.headline for variant in demo.variants.all()] == ["Headline a", "Headline b"]
    assert demos.get_or_create_demo(campaign) == demo != campaign
    campaign.save()
    assert demos.get_or_create_demo(campaign) != demo


def test_only_a_signature_for_a_demo_passes_the_spam_limits(db, redis):
    real, demo = make_campaign("real"), make_campaign("demo", is_demo=True)
    make_destination(demo)
    for campaign, signed_for in [(real, real), (demo, real)]:
        assert (
            Visitor(campaign, headers=simulation.build_simulation_header(signed_for, 1.8e9)).open().page.status_code
            == 403
        )
    script = Visitor(demo, headers=simulation.build_simulation_header(demo, 1.7e9))
    for number in range(10):
        script.submit(f"{number}@example.com")
    process_pending_events()
    assert Lead.objects.filter(status="accepted", is_simulated=True).count() == 10
    assert (get_totals(real), Delivery.objects.count()) == ((0, 0, 0), 0)


def test_rates_as_people_type_them():
    assert populations.parse_rates(["a", "b", "c"], []) == {"a": 0.04, "b": 0.08, "c": 0.12}
    assert populations.parse_rates(["a", "b"], ["5%", "0.2"]) == {"a": 0.05, "b": 0.2}
    assert populations.parse_rates(["a", "b"], ["b=1%"]) == {"a": 0.04, "b": 0.01}
    for wrong in (["5"], ["5", "8"], ["c=1%"], ["a=nan"], ["a=1%", "2%"]):
        with pytest.raises(SimulationError):
            populations.parse_rates(["a", "b"], wrong)


@pytest.mark.slow
def test_the_multivariate_scenario_reports_its_elements(stack):
    arguments = ("simulate_traffic", "--scenario=multivariate", "--visitors=800", "--seed=1", "--json")
    run = json.loads(stack.run_command(*arguments).stdout)
    report = stack.get_stats(run["campaign"])
    assert len(run["variants"]) == 12
    assert sum(row["visitors"] > 0 for row in run["variants"]) > 6
    assert sum(row["weight"] for row in run["variants"]) == pytest.approx(1)
    assert (report["totals"]["visitors"], report["totals"]["leads"]) == (800, run["leads"])
    assert [len(element["options"]) for element in report["elements"]] == [3, 2, 2]


def test_simulated_visitors_finish_a_form_with_steps_and_every_kind_of_field(stack):
    stack.run_python("""
from harness.campaigns import make_campaign
from landing.pages.fields import FIELD_KINDS

fields = [
    {"name": kind, "label": kind, "kind": kind, "required": True, "choices": ["A", "B"], "step": 2 + index % 2}
    for index, kind in enumerate(sorted(FIELD_KINDS.keys() - {"email", "hidden"}))
]
make_campaign("steps", keys="a", is_demo=True, fields=[{"name": "email", "label": "Email", "kind": "email"}, *fields])
""")
    stack.run_command("simulate_traffic", "--campaign=steps", "--visitors=3", "--rates", "100%")
    leads = csv.DictReader(stack.run_command("export_leads", "steps").stdout.splitlines())
    assert [(lead["partial"], lead["radio"]) for lead in leads] == [("no", "B")] * 3
