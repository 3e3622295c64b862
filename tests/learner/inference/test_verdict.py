"""Cases that can be checked by hand."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.histograms import DELAY_BINS, Histograms
from learner.verdict import conversion_rates, gain_over_equal_split, imbalance, judge

DAY = 86_400
NOW = 400 * DAY


def build_cell(action, visitors, conversions, p=0.5, day=0, segment=0, reward=1.0):
    return [
        (action, segment, day, 0, visitors - conversions, p),
        (action, segment, day, reward, conversions, p),
    ]


def build_histograms(*cells, actions="ABC"):
    rows = [(actions.index(action), *rest) for rows in cells for action, *rest in rows]
    action, segment, day, reward, count, p = np.array(rows, dtype=float).reshape(-1, 6).T
    return Histograms(
        actions=tuple(actions),
        segments=({"source": "ads"}, {"source": "email"}),
        action=action.astype(int),
        segment=segment.astype(int),
        start=day * DAY,
        end=(day + 1) * DAY,
        reward=reward,
        count=count,
        inverse=count / p,
        inverse_square=count / p**2,
        delays=np.zeros(DELAY_BINS),
    )


@pytest.mark.parametrize(
    ("cells", "live", "sentence"),
    [
        ([], "AB", "No visitors yet, so there is nothing to compare."),
        ([], "", "No variant is live."),
        ([build_cell("A", 10, 2)], "A", "A is the only live variant, so there is nothing to compare."),
        (
            [build_cell("A", 700, 0), build_cell("B", 700, 0)],
            "AB",
            "No leads yet from 1,400 visitors, so no variant is ahead.",
        ),
        ([build_cell("A", 5, 1), build_cell("B", 4, 0)], "AB", "Too early to say: after 9 visitors"),
        (
            [build_cell("A", 900, 45), build_cell("B", 900, 45)],
            "AB",
            "A and B are level on leads per visitor, too close to call.",
        ),
        (
            [build_cell("A", 9000, 450), build_cell("B", 9000, 455)],
            "AB",
            "1% more leads per visitor, but the race is too close",
        ),
        (
            [build_cell("A", 900, 40), build_cell("B", 900, 50)],
            "AB",
            "B is ahead of A with 25% more leads per visitor, but that",
        ),
        (
            [build_cell("A", 900, 45), build_cell("B", 900, 0)],
            "AB",
            "A is ahead of B, which has no leads yet, and that is settled",
        ),
        (
            [build_cell("A", 9000, 400), build_cell("B", 9000, 600)],
            "AB",
            "50% more leads per visitor, and that is settled (the",
        ),
        ([build_cell("A", 9000, 400), build_cell("B", 9000, 600)], "ABC", "but C could still be better"),
    ],
)
def test_sentence(cells, live, sentence):
    verdict = judge(build_histograms(*cells), list(live), NOW)
    assert sentence in verdict.sentence
    assert verdict.settled == ("is settled" in verdict.sentence)


def test_an_even_split_gives_the_plain_means_and_their_ratio():
    verdict = judge(build_histograms(build_cell("A", 10_000, 400), build_cell("B", 10_000, 600)), ["A", "B"], NOW)
    assert (verdict.leader, verdict.runner_up, verdict.more_visitors) == ("B", "A", None)
    assert verdict.means["A"].value == pytest.approx(0.04, rel=1e-3)
    assert verdict.lift.value == pytest.approx(0.5, rel=1e-2)
    assert verdict.chance_best["B"] > 0.999


def test_a_paused_action_has_a_mean_but_cannot_lead():
    histograms = build_histograms(
        build_cell("A", 900, 40, 1 / 3), build_cell("B", 900, 50, 1 / 3), build_cell("C", 900, 200, 1 / 3)
    )
    verdict = judge(histograms, ["A", "B"], NOW)
    assert verdict.leader == "B"
    assert set(verdict.chance_best) == {"A", "B"}
    assert verdict.means["C"].value == pytest.approx(200 / 900, rel=0.01)


def test_more_visitors_predicts_when_the_verdict_is_settled():
    def judge_after(visitors):
        return judge(
            build_histograms(
                build_cell("A", visitors / 2, visitors * 0.02), build_cell("B", visitors / 2, visitors * 0.025)
            ),
            "AB",
            NOW,
        )

    more = judge_after(2000).more_visitors
    assert not judge_after(2000 + 0.7 * more).settled
    assert judge_after(2000 + 1.1 * more).settled


def test_an_undersampled_rival_is_settled_sooner_by_an_equal_split():
    verdict = judge(build_histograms(build_cell("A", 1000, 40, 0.02), build_cell("B", 49_000, 2450, 0.98)), "AB", NOW)
    assert verdict.more_visitors > 5 * verdict.more_visitors_if_split
    assert f"or {verdict.more_visitors_if_split:,} with an equal split" in verdict.sentence


@pytest.mark.parametrize("stratum", [{"day": 1}, {"segment": 1}])
def test_means_are_adjusted_for_day_and_segment(stratum):
    histograms = build_histograms(
        build_cell("A", 9000, 900, 0.9),
        build_cell("B", 1000, 100, 0.1),
        build_cell("A", 1000, 20, 0.1, **stratum),
        build_cell("B", 9000, 180, 0.9, **stratum),
    )
    assert conversion_rates(histograms)["A"].low > conversion_rates(histograms)["B"].high
    assert [mean.value for mean in judge(histograms, "AB", NOW).means.values()] == pytest.approx([0.06] * 2, rel=1e-3)


def test_weights_that_change_within_a_merged_day_do_not_bias_the_lift():
    morning = build_cell("A", 45_000, 3375, 0.9), build_cell("B", 5000, 375, 0.1)
    evening = build_cell("A", 5000, 125, 0.1), build_cell("B", 45_000, 1125, 0.9)
    verdict = judge(build_histograms(*morning, *evening), "AB", NOW)
    assert not verdict.settled
    assert verdict.lift.value < 0.1  # The plain rates differ by 133%.


def test_an_action_added_within_a_merged_day_is_not_settled():
    histograms = build_histograms(
        build_cell("A", 40_000, 1600, 1), build_cell("A", 5000, 300), build_cell("B", 5000, 300)
    )
    assert not judge(histograms, "AB", NOW).settled


def test_a_segment_counts_by_its_traffic_not_by_how_much_it_was_explored():
    ads = build_cell("A", 99_000, 7920, 0.99), build_cell("B", 1000, 40, 0.01)
    email = build_cell("A", 10_000, 500, segment=1), build_cell("B", 10_000, 700, segment=1)
    verdict = judge(build_histograms(*ads, *email), "AB", NOW)
    assert verdict.leader == "A"
    assert verdict.means["B"].low < 0.045 < verdict.means["B"].high


def test_after_the_ranking_changes_the_new_leader_is_named():
    before = [
        build_cell(action, 5000, conversions, day=day)
        for day in range(8)
        for action, conversions in [("A", 350), ("B", 250)]
    ]
    after = [
        build_cell(action, 5000, conversions, day=day)
        for day in (8, 9)
        for action, conversions in [("A", 250), ("B", 350)]
    ]
    assert judge(build_histograms(*before), "AB", NOW).since is None
    verdict = judge(build_histograms(*before, *after), "AB", NOW)
    assert (verdict.leader, verdict.since) == ("B", 8 * DAY)
    assert verdict.sentence.startswith("The ranking has changed")


def test_one_large_sale_settles_nothing():
    outlier = build_cell("B", 1, 1, reward=100_000)
    verdict = judge(
        build_histograms(build_cell("A", 5000, 250, reward=100), build_cell("B", 5000, 250, reward=100), outlier),
        "AB",
        NOW,
    )
    assert not verdict.settled


def test_conversion_rates_count_visitors_not_rewards():
    rates = conversion_rates(
        build_histograms(build_cell("A", 50, 4), build_cell("A", 50, 6, reward=1.25), build_cell("B", 100, 0))
    )
    assert rates["A"].value == 0.1
    assert rates["B"].low == 0 < rates["B"].high < 0.06
    assert (rates["C"].low, rates["C"].high) == (0, 1)


def test_gain_is_against_the_actions_live_at_the_time():
    learning = build_cell("A", 90_000, 9000, 0.9), build_cell("B", 10_000, 500, 0.1)  # 9,500 against 7,500
    assert gain_over_equal_split(build_histograms(*learning)).value == pytest.approx(2000, rel=0.05)
    promoted = build_cell("A", 100_000, 10_000, 1, day=1)
    assert gain_over_equal_split(build_histograms(*learning, promoted)).value == pytest.approx(2000, rel=0.05)
    same_day = build_cell("A", 100_000, 10_000, 1)
    assert gain_over_equal_split(build_histograms(*learning, same_day)).value == pytest.approx(2000, rel=0.15)


def test_imbalance_is_judged_against_the_logged_probabilities():
    assert imbalance(build_histograms(build_cell("A", 9000, 0, 0.9), build_cell("B", 1000, 0, 0.1))) is None
    assert (
        imbalance(build_histograms(build_cell("A", 9000, 0, 1), build_cell("A", 500, 0), build_cell("B", 500, 0)))
        is None
    )  # B joined late
    assert imbalance(build_histograms(build_cell("A", 9000, 0, 0.9), build_cell("B", 700, 0, 0.1))).startswith(
        "A has a larger share"
    )
    assert imbalance(build_histograms(build_cell("A", 1000, 0))).startswith("A has a larger share")  # B never arrives


def test_importing_the_verdict_does_not_import_scipy_stats():
    code = "import sys, learner.verdict, learner.replay; sys.exit('scipy.stats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@st.composite
def draw_cell(draw):
    visitors = draw(st.sampled_from([0, 1, 2, 30, 1000, 10**7]))
    return build_cell(
        draw(st.sampled_from("ABC")),
        visitors,
        round(visitors * draw(st.sampled_from([0, 0.001, 0.05, 0.5, 1]))),
        p=draw(st.sampled_from([1e-4, 0.01, 0.5, 1])),
        day=draw(st.integers(0, 3)),
        segment=draw(st.integers(0, 1)),
        reward=draw(st.sampled_from([0.01, 1, 1.25, 1e6])),
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.lists(draw_cell(), max_size=10), st.lists(st.sampled_from("ABCD"), unique=True))
def test_any_table_gets_a_coherent_verdict(cells, live):
    histograms = build_histograms(*cells)
    verdict = judge(histograms, live, NOW)
    intervals = [*verdict.means.values(), *conversion_rates(histograms).values(), gain_over_equal_split(histograms)]
    for interval in filter(None, [*intervals, verdict.lift]):
        assert -math.inf < interval.low <= interval.value <= interval.high < math.inf
    assert list(verdict.chance_best) == live
    assert sum(verdict.chance_best.values()) == pytest.approx(1 if live else 0)
    assert verdict.leader in [None, *live]
    assert not verdict.settled or (verdict.lift.low > 0 and verdict.more_visitors is None)
    assert verdict == judge(histograms, live, NOW)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(20, 200), min_size=4, max_size=4), st.sampled_from([0.01, 1e6]))
def test_the_currency_and_the_order_of_rows_change_nothing(conversions, scale):
    rows = [build_cell("AB"[n % 2], 1000, count, day=n // 2) for n, count in enumerate(conversions)]
    backward = build_histograms(*reversed(rows))
    one, other = (
        judge(build_histograms(*rows), "AB", NOW),
        judge(replace(backward, reward=backward.reward * scale), "AB", NOW),
    )
    assert one.settled == other.settled
    assert one.lift.value == pytest.approx(other.lift.value, abs=1e-9)
    assert one.means["A"].high * scale == pytest.approx(other.means["A"].high)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.floats(0.2, 0.8), st.integers(2000, 10**6)), min_size=1, max_size=4))
def test_imbalance_is_raised_only_when_an_actions_visits_are_duplicated(days):
    def build_days(factor):
        a = [build_cell("A", factor * p * visitors, 0, p, day) for day, (p, visitors) in enumerate(days)]
        b = [build_cell("B", (1 - p) * visitors, 0, 1 - p, day) for day, (p, visitors) in enumerate(days)]
        return build_histograms(*a, *b)

    assert imbalance(build_days(1)) is None
    assert imbalance(build_days(2)).startswith("A has a larger share")
