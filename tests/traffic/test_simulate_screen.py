from landing.campaigns import combinations
from landing.campaigns.models import Campaign
from landing.jobs.models import Job
from tests.support.staff import signed_in


def test_the_multivariate_scenario_gets_a_copy_with_twelve_combinations(campaign):
    editor, path = signed_in("Editor"), f"/admin/simulate/{campaign.pk}/"
    assert editor.post(path, {"elements-visitors": 0}).status_code == 200
    assert editor.post(path, {"elements-visitors": 100}).status_code == 302
    arguments = Job.objects.get().arguments
    demo = Campaign.objects.get(pk=arguments["campaign_id"])
    assert (demo.is_demo, arguments["is_multivariate"], arguments["visitors"]) == (True, True, 100)
    assert len(combinations.list_live_combinations(demo.variants.get().revision)) == 12
