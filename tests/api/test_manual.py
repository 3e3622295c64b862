import re
import shlex

from django.utils import timezone

from harness.campaigns import make_campaign
from harness.stack import CHECKOUT
from tests.api.callers import OPERATIONS, Caller
from tests.reports.factories import analyze_campaign
from tests.support.visitors import process_pending_events


def test_the_manual_has_a_working_example_of_each_call(db, redis):
    campaign = make_campaign(
        "whitepaper", fields=[{"name": name, "label": name, "kind": "text"} for name in ("email", "name")]
    )
    api, answers = Caller.with_key(), {"token": ""}
    examples = re.findall(r"^curl \$API/(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.DOTALL | re.MULTILINE)
    assert len(examples) == len(OPERATIONS)
    for example in examples:
        example = example.replace("$TOKEN", answers["token"]).replace("$(date +%F)", timezone.localdate().isoformat())
        path, *_, last = words = shlex.split(example)
        if path.endswith("/figures"):
            process_pending_events()
            analyze_campaign(campaign)
        response = api.send_request(path, last) if {"-d", "--json"} & {*words} else api.send_request(path, "", "GET")
        assert response.status_code in (200, 201), response.text
        answers |= response.json()
    assert answers["sales"]["revenue_by_currency"] == {"EUR": "4900.00"}
