import math

import pytest

from harness.campaigns import make_campaign
from landing.leads.models import Lead, StageRule
from landing.leads.serializers import serialize_lead
from landing.leads.stages.rules import matches_rule, parse_range
from tests.support.visitors import Visitor

FIELDS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True},
    {"name": "size", "label": "Company size", "kind": "choice", "required": False, "choices": ["1–50", "51–200"]},
]
RULES_URL = "/admin/leads/lead/stages/"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("75", (75, 75)),
        ("2.5", (2.5, 2.5)),
        ("about 80 members", (80, 80)),
        ("51–200 employees", (51, 200)),
        ("1,000+", (1000, math.inf)),
        ("1.001 bis 5.000", (1001, 5000)),
        ("10 000", (10_000, 10_000)),
        ("Under $5k", (-math.inf, 5000)),
        ("$10-50k", (10_000, 50_000)),
        ("500 - 1.5M", (500, 1_500_000)),
        ("Just me", None),
    ],
)
def test_parse_range(text, expected):
    assert parse_range(text) == expected


@pytest.mark.parametrize(
    ("operator", "value", "matching", "other"),
    [
        ("over", "50", ["51", "51-200", "50–199", "50+"], ["50", "11-50", "10-100", "", "many"]),
        ("at_most", "50", ["50", "11-50", "under 10"], ["51", "10-100", "50+", ""]),
        ("is", "CEO; vp sales", ["ceo", " VP  Sales", "Intern; CEO"], ["Assistant to the CEO", ""]),
        ("is_not", "CEO", ["Intern"], ["ceo", ""]),
        ("contains", "student;.edu", ["PhD Student", "a@mit.edu"], ["CEO"]),
        ("is", "yes", [True], [False]),
    ],
)
def test_matches_rule(operator, value, matching, other):
    rule = StageRule(field="x", operator=operator, value=value)
    assert [answer for answer in matching + other if matches_rule(rule, {"x": answer})] == matching


def test_rule_applies_to_new_leads_and_on_request_to_existing_ones(redis, editor, finish):
    campaign = make_campaign(fields=FIELDS)
    Visitor(campaign).submit("old@example.com", size="51–200")
    rule = {"field": "size", "operator": "over", "value": "50", "stage": "qualified"}
    assert "Enter one number" in editor.post(RULES_URL, rule | {"value": "big"}).text
    assert "choices: 1–50; 51–200" in editor.post(RULES_URL, rule | {"operator": "is"}).text
    assert "<strong>Company size</strong> is over" in editor.post(RULES_URL, rule, follow=True).text
    Visitor(campaign).submit("new@example.com", size="51–200")
    visitor = Visitor(campaign)
    visitor.submit("small@example.com", size="1–50")
    assert [serialize_lead(lead)["stage"] for lead in Lead.objects.order_by("pk")] == ["new", "qualified", "new"]

    visitor.open().submit("small@example.com", size="51–200")
    assert finish(editor.post(RULES_URL, {"apply": ""})).result["summary"] == "Changed the stage of 1 lead."
    assert set(Lead.objects.values_list("stage", flat=True)) == {"qualified"}

    editor.post(RULES_URL, {"delete": StageRule.objects.get().pk})
    finish(editor.post(RULES_URL, {"apply": ""}))
    assert set(Lead.objects.values_list("stage", flat=True)) == {"new"}
