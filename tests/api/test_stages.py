from harness.campaigns import make_campaign
from landing.api.outputs import StagesReceipt
from landing.leads.models import Lead
from tests.api.callers import Caller, assert_api_error
from tests.sales.factories import make_lead


def test_sets_stages_within_the_keys_campaigns(campaign):
    ann, bob, other = make_lead(campaign), make_lead(campaign, "bob@example.com"), make_lead(make_campaign("other"))
    caller = Caller.with_key(["stages"], [campaign])
    stages = [
        {"email": "Ann@example.com", "stage": "qualified", "date": "2025-03-04"},
        {"id": bob.key, "stage": "Demo booked"},
        {"id": other.key, "stage": "won"},
    ]
    receipt = StagesReceipt.model_validate_json(caller.post("stages", stages=stages).content)
    assert (receipt.changed, receipt.unmapped) == (1, ["Demo booked"])
    results = [[(lead.id, lead.stage) for lead in entry.leads] for entry in receipt.stages]
    assert results == [[(ann.key, "qualified")], [(bob.key, "new")], []]
    assert caller.post("stages", stages=stages).json()["changed"] == 0
    assert Lead.objects.get(pk=other.pk).stage == "new"


def test_one_bad_entry_rejects_the_call(campaign):
    make_lead(campaign)
    stages = [{"email": "ann@example.com", "stage": "won"}, {"stage": " ", "date": "yesterday"}]
    fields = assert_api_error(Caller.with_key().post("stages", stages=stages), 422)
    assert fields == ["stages.1.email", "stages.1.stage", "stages.1.date"]
    assert Lead.objects.get().stage == "new"
