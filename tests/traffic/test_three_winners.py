import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from landing.campaigns.models import Campaign
from landing.jobs.models import Job
from landing.sales.models import Contact, Sale
from landing.traffic import three_winners
from landing.traffic.client import SimulationError
from tests.sales.factories import make_lead
from tests.support.staff import signed_in

# The scenario itself takes 20,000 visitors to decide. With these stronger effects a thousand do, and the
# winners are the same: per 1,000 visitors A has 280 leads, B 98 last-touch sales to C's 75, and C 65 extra sales.
PLAY = """
from django.core.management import call_command
from learner.simulation import three_winners as scenario

scenario.SUBMIT_RATES[:] = [[0.3, 0.1], [0.02, 1], [0.08, 0.1]]
scenario.PURCHASE_LIFTS[:] = [[0, 0], [0.05, 0], [0.9, 0]]
scenario.BASELINE_PURCHASE_RATES[scenario.WARM], scenario.WARM_CONTACTS = 0.95, 500
call_command("simulate_traffic", "--scenario=three-winners", "--goal={}", "--visitors={}", "--seed=1", "--json")
"""


@pytest.mark.parametrize(("goal", "visitors", "winner"), [("leads", 400, "A"), ("sales", 1200, "C")])
@pytest.mark.slow
def test_the_weight_ends_on_the_winner_of_the_goal(stack, goal, visitors, winner):
    run = json.loads(stack.run_python(PLAY.format(goal, visitors)))
    assert max(run["variants"], key=lambda row: row["weight"])["key"] == winner
    figures = stack.get_stats(run["campaign"])
    assert max(figures["variants"], key=lambda row: row["weight"])["key"] == winner
    assert (figures["goal"], figures["totals"]["visitors"]) == (goal, visitors)
    assert figures["sales"]["simulated"]
    assert figures["sales"]["discounted"]


def test_the_screen_stages_a_copy_and_its_history_is_that_copys_alone(campaign):
    editor, form = signed_in("Editor"), {"winners-visitors": 100, "winners-goal": "revenue"}
    assert editor.post(f"/admin/simulate/{campaign.pk}/", form | {"winners-goal": "fame"}).status_code == 200
    assert editor.post(f"/admin/simulate/{campaign.pk}/", form).status_code == 302
    demo = Campaign.objects.get(pk=Job.objects.get().arguments["campaign_id"])
    assert (demo.is_demo, demo.goal, [each.key for each in demo.variants.all()]) == (True, "revenue", ["A", "B", "C"])

    population = three_winners.BuyerPopulation(demo, 100, seed=0)
    population.start_simulation(1.7e9)
    population.finish_batch(1.7e9, is_last=True)
    assert Sale.objects.filter(demo=demo).count() == Sale.objects.count() == pytest.approx(1000, abs=100)
    assert Contact.objects.filter(demo=demo).count() == Contact.objects.count() == 5000

    make_lead(demo, key="A")
    with pytest.raises(SimulationError, match="interrupted"):
        three_winners.BuyerPopulation(demo, 100, seed=0)


@pytest.mark.parametrize("options", [["--goal=sales"], ["--scenario=three-winners", "--rates", "1%"], ["--visitors=0"]])
def test_options_that_do_not_fit_are_refused_before_a_copy_is_made(campaign, options):
    with pytest.raises(CommandError, match="--"):
        call_command("simulate_traffic", "--campaign=guide", *options, stdout=StringIO())
    assert Campaign.objects.count() == 1
