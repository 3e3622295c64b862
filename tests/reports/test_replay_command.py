import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from landing.reports import replay as reports_replay
from tests.reports.factories import draw_visit_rows, get_actions, store_visit_rows

RATES = {"a": 0.04, "b": 0.12}
VISITORS = 6000


def run_replay(*arguments):
    call_command("replay", "guide", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def get_replays(*arguments):
    return json.loads(run_replay(*arguments, "--json"))["replays"]


@pytest.fixture
def logged(campaign):
    """The traffic drifts to the worse variant, so the log's own total says little about any other policy."""
    rows = draw_visit_rows(campaign, RATES, VISITORS, lambda progress: [0.5 + 0.4 * progress, 0.5 - 0.4 * progress])
    store_visit_rows(campaign, rows)
    return rows


def test_the_intervals_hold_the_simulated_truth(logged, monkeypatch):
    monkeypatch.setattr(reports_replay, "CHUNK_SIZE", 700)
    found = {each["variant"] or each["policy"]: each for each in get_replays()}
    assert list(found) == ["a", "b", "equal_split", "interval_estimate"]
    for name, rate in (RATES | {"equal_split": 0.08}).items():
        earned = found[name]["earned"]
        assert 0.6 * rate * VISITORS < earned["low"] < rate * VISITORS < earned["high"] < 1.4 * rate * VISITORS
        assert (found[name]["visitors"], found[name]["logged"]) == (VISITORS, sum(row[3] for row in logged))
    learned = found["interval_estimate"]
    assert found["equal_split"]["earned"]["high"] < learned["earned"]["value"] < found["b"]["earned"]["high"]
    assert found["a"]["change"]["high"] < 0 < learned["change"]["low"]


def test_one_variant_or_policy_can_be_asked_for_in_the_campaigns_rewards(logged, campaign):
    [plain] = get_replays("--variant", "b")
    campaign.submit_reward = 10
    campaign.save()
    [valued] = get_replays("--variant", "b")
    assert valued["earned"]["value"] == pytest.approx(10 * plain["earned"]["value"], rel=0.02)
    assert run_replay("--policy", "equal_split").splitlines()[1].split()[:2] == ["equal_split", "6,000"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--variant", "z"], "The variants are: a, b"),
        (["--policy", "z"], "Valid ids: .*interval_estimate"),
        (["--policy", "equal_split", "--variant", "a"], "not allowed with"),
        ([], "no visitors"),
    ],
)
def test_what_cannot_be_replayed_gets_a_reason(campaign, arguments, message):
    with pytest.raises(CommandError, match=message):
        run_replay(*arguments)


def test_a_variant_that_nobody_saw_is_not_guessed_at(campaign):
    store_visit_rows(campaign, [(1e9, get_actions(campaign)["a"], "desktop/direct", 1, 0.0, 1.0, 5.0)])
    with pytest.raises(CommandError, match="No visitor was shown 'b'"):
        run_replay("--variant", "b")
