"""Cases small enough to check by hand."""

import math
import subprocess
import sys
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.attribution.delay_curve import get_bin_exposure
from learner.sales import DAY, Baseline, Funnel, WeightedSums, intention_to_treat, lead_worth, sales_report

WINDOW = 30 * DAY


def build_cohort(action, leads=100, known=0, visitors=1000, day=0):
    return action, day * DAY, (day + 1) * DAY, visitors, leads, known


def build_sales(action, count, amount=100.0, known=False, day=0, delay=2.0):
    first = hash((ord(action), amount or 0, known, day, delay)) % 10**12  # so that batches have different leads
    return [(action, first + i, (day + 0.5) * DAY, delay * DAY, amount, known) for i in range(count)]


def build_funnel(cohorts, sales, actions="ab", day=100, baseline=None):
    return Funnel.from_rows(actions, cohorts, sales, window=WINDOW, as_of=day * DAY, baseline=baseline)


PAIR = [build_cohort("a"), build_cohort("b")]


@pytest.mark.parametrize("goal", ["sales", "revenue"])
def test_until_a_sale_arrives_all_leads_are_worth_the_same(goal):
    without_sales = build_funnel(
        [build_cohort("a", known=50), build_cohort("b", leads=10)], [], baseline=Baseline(20, 100)
    )
    assert lead_worth(without_sales, goal) == {"a": (1, 0), "b": (1, 0)}
    report = sales_report(without_sales, goal)
    assert report.leader is None
    assert "No sale" in report.sentence


def test_a_first_sale_names_no_variant_that_had_no_visitors():
    report = sales_report(build_funnel([build_cohort("b", leads=1, visitors=1)], build_sales("b", 1)))
    assert (report.leader, report.winners) == (None, {})
    assert "too early" in report.sentence
    assert astuple(report.actions["b"].leads) == pytest.approx((1, 0.17, 1), abs=0.01)


def test_with_no_baseline_extra_equals_last_touch_and_the_report_says_so():
    report = sales_report(build_funnel(PAIR, build_sales("a", 20) + build_sales("b", 10)))
    a = report.actions["a"]
    assert a.extra_sales == a.last_touch_sales
    assert (a.extra_sales.value, a.extra_revenue.value) == pytest.approx((0.02, 2))
    assert a.expected_sales == 0
    assert not report.discounted


def test_known_contacts_are_discounted_by_the_baseline():
    cohorts = [build_cohort("a", leads=200, known=200), build_cohort("b", leads=100), build_cohort("c", leads=300)]
    sales = build_sales("a", 44, known=True) + build_sales("b", 20) + build_sales("c", 5)
    data = build_funnel(cohorts, sales, "abc", baseline=Baseline(200, 1000))
    report = sales_report(data, names={"a": "Pricing", "b": "Guide", "c": "Quiz"})
    assert report.actions["a"].last_touch_sales.value == pytest.approx(0.044)
    assert report.actions["a"].extra_sales.value == pytest.approx(0.004)
    assert report.leader == "b"
    assert report.winners == {"leads": "c", "last_touch": "a", "extra": "b"}
    worth = lead_worth(data, "sales")
    assert worth["b"][0] > 2 * worth["a"][0]


def test_a_baseline_cannot_take_away_more_than_known_contacts_bought():
    cohorts = [build_cohort("a", known=50), build_cohort("b")]
    report = sales_report(
        build_funnel(cohorts, build_sales("a", 10) + build_sales("a", 2, known=True), baseline=Baseline(90, 100))
    )
    assert report.actions["a"].extra_sales.value == pytest.approx(0.010)


def test_leads_newer_than_a_stale_feed_have_not_failed_to_close():
    sales = build_sales("a", 10) + build_sales("b", 10)
    cohorts = [*PAIR, build_cohort("b", leads=5000, visitors=50_000, day=50)]
    stale = build_funnel(cohorts, sales, day=40)
    assert lead_worth(stale, "sales")["b"][0] == pytest.approx(lead_worth(stale, "sales")["a"][0], rel=0.01)
    assert sales_report(stale).actions["b"].expected_sales == pytest.approx(500, rel=0.1)
    fresh = lead_worth(replace(stale, as_of=100 * DAY), "sales")
    assert fresh["b"][0] < fresh["a"][0] / 10


@pytest.mark.parametrize(("delay", "too_young"), [(20, True), (0.5, False)])
def test_the_learned_delay_decides_whether_young_leads_count_against_a_page(delay, too_young):
    cohorts = [build_cohort("a", 1000, visitors=10_000), build_cohort("b", 1000, visitors=10_000, day=95)]
    data = build_funnel(cohorts, build_sales("a", 100, delay=delay))
    worth = lead_worth(data, "sales")
    assert (worth["b"][0] > 0.7 * worth["a"][0]) == too_young
    assert sales_report(data).median_delay == pytest.approx(delay * DAY, rel=0.2)


def test_shrinkage_is_strong_when_close_rates_agree_and_weak_when_they_differ():
    def get_first_worth(others):
        sales = [
            row for action, count in zip("abcdef", [30, *others], strict=True) for row in build_sales(action, count)
        ]
        return (
            lead_worth(build_funnel([build_cohort(a, leads=200) for a in "abcdef"], sales, "abcdef"), "sales")["a"][0]
            * 200
        )

    assert get_first_worth([20] * 5) < 24
    assert get_first_worth([2, 3, 10, 35, 50]) > 28


def test_an_action_with_no_leads_is_average_and_most_uncertain():
    worth = lead_worth(build_funnel(PAIR, build_sales("a", 20) + build_sales("b", 10), "abc"), "sales")
    assert worth["b"][0] < worth["c"][0] < worth["a"][0]
    assert worth["c"][1] > max(worth["a"][1], worth["b"][1])


def test_one_huge_deal_does_not_pick_the_winner_but_widens_the_interval():
    data = build_funnel(PAIR, build_sales("a", 30) + build_sales("b", 14) + build_sales("b", 1, amount=1e6))
    worth, report = lead_worth(data, "revenue"), sales_report(data, "revenue")
    assert worth["a"][0] > 1.3 * worth["b"][0]
    assert report.leader == "a"
    assert report.actions["b"].extra_revenue.high > 1e6 / 1000
    assert report.capped_deal_count == 1


def test_steadily_larger_deals_win_on_revenue_only():
    data = build_funnel(PAIR, build_sales("a", 40) + build_sales("b", 20, amount=1000))
    assert (sales_report(data, "sales").leader, sales_report(data, "revenue").leader) == ("a", "b")
    worth = lead_worth(data, "revenue")
    assert worth["b"][0] > 3 * worth["a"][0]


def test_a_missing_amount_counts_as_an_average_deal():
    report = sales_report(build_funnel(PAIR, build_sales("a", 10) + build_sales("b", 10, amount=None)))
    assert report.actions["b"].extra_revenue.value == pytest.approx(1)
    assert "has an amount" in sales_report(build_funnel(PAIR, build_sales("a", 3, amount=None)), "revenue").sentence


def test_one_lead_who_buys_often_settles_nothing():
    many = sales_report(build_funnel(PAIR, build_sales("a", 60) + build_sales("b", 10)))
    item = sales_report(build_funnel(PAIR, build_sales("a", 1) * 60 + build_sales("b", 10)))
    assert many.sentence == "a leads on sales per visitor, with 6.0 times b's; this is settled."
    assert not item.settled


def test_estimates_are_adjusted_for_the_periods_lead_rate():
    cohorts = [build_cohort("a", 900, visitors=9000), build_cohort("b", 100), build_cohort("a", 20, day=1)]
    cohorts.append(build_cohort("b", 180, visitors=9000, day=1))
    a, b = sales_report(build_funnel(cohorts, build_sales("a", 92) + build_sales("b", 28))).actions.values()
    assert a.extra_sales.value == pytest.approx(b.extra_sales.value, rel=0.05)


def test_only_live_actions_are_judged():
    data = build_funnel(
        [*PAIR, build_cohort("c")], build_sales("a", 60) + build_sales("b", 20) + build_sales("c", 10), "abc"
    )
    report = sales_report(data, live=["b", "c"])
    assert (report.leader, report.actions["a"].chance_best) == ("b", 0)
    assert sales_report(data, live=["b"]).leader is None


def test_sales_outside_the_window_or_after_the_feed_are_left_out():
    kept = build_sales("a", 5)
    assert sales_report(build_funnel(PAIR, kept + build_sales("b", 9, delay=31))) == sales_report(
        build_funnel(PAIR, kept)
    )
    assert sales_report(build_funnel(PAIR, kept + build_sales("b", 9, delay=9), day=5)) == sales_report(
        build_funnel(PAIR, kept, day=5)
    )


def test_a_cohort_halfway_through_a_bin_has_half_its_exposure():
    exposure = get_bin_exposure(np.array([1.0, 5.0, -2.0]), np.array([2.0, 5.0, -1.0]), np.array([0.0, 1, 2, 4]))
    assert exposure == pytest.approx(np.array([[1, 0.5, 0], [1, 1, 1], [0, 0, 0]]), abs=1e-6)


def test_intention_to_treat_undoes_a_bandits_shifting_traffic():
    rng = np.random.default_rng(0)
    probability, rate = np.repeat([0.9, 0.1], 5000), np.repeat([0.06, 0.02], 5000)
    estimates = []
    for _ in range(300):
        shown = rng.random(len(probability)) < probability
        w, y = 1 / probability[shown], rng.random(shown.sum()) < rate[shown]
        sums = {"a": WeightedSums(w.sum(), w @ w, w @ y, w**2 @ y, w**2 @ y), "unseen": WeightedSums(0, 0)}
        estimates += intention_to_treat(sums).values()
    assert np.mean([item.value for item in estimates]) == pytest.approx(0.04, rel=0.03)  # unweighted: 0.056
    assert 0.93 < np.mean([item.low < 0.04 < item.high for item in estimates]) < 1


def test_bad_input_gets_a_clear_error():
    with pytest.raises(ValueError, match="sales or revenue"):
        lead_worth(build_funnel(PAIR, []), "leads")
    with pytest.raises(ValueError, match="attribution window"):
        replace(build_funnel(PAIR, []), window=0)
    with pytest.raises(ValueError, match="pass None"):
        Baseline(0, 0)


def test_the_slow_scipy_stats_is_not_imported():
    code = "import sys, learner.sales; sys.exit('scipy.stats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


ACTION, DAYS, COUNT = st.sampled_from("abc"), st.integers(0, 60), st.sampled_from([0, 1, 3, 100, 1_000_000])
COHORTS = st.lists(
    st.builds(
        lambda action, leads, share, visitors, day: build_cohort(action, leads, leads * share, visitors, day),
        *(ACTION, COUNT, st.sampled_from([0, 0.5, 1]), COUNT, DAYS),
    ),
    max_size=6,
)
AMOUNT = st.sampled_from([None, -5, 0, 0.01, 100, 1e12])
SALES = st.lists(
    st.builds(build_sales, ACTION, st.integers(1, 30), AMOUNT, st.booleans(), DAYS, st.floats(-1, 40)), max_size=5
)
BASELINES = st.none() | st.builds(Baseline, st.integers(0, 50), st.integers(1, 100))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(COHORTS, SALES, st.integers(-1, 120), BASELINES, st.sampled_from(["sales", "revenue"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_funnel_gives_finite_ordered_figures_whatever_the_order_of_rows(cohorts, batches, day, baseline, goal):
    sales = [row for batch in batches for row in batch]
    data = build_funnel(cohorts, sales, "abc", day, baseline)
    worth, report = lead_worth(data, goal), sales_report(data, goal)
    assert all(0 < mean < math.inf and 0 <= sd < math.inf for mean, sd in worth.values())
    assert sum(item.chance_best for item in report.actions.values()) == pytest.approx(1)
    for item in report.actions.values():
        assert 0 <= item.expected_sales < math.inf
        assert 0 <= item.expected_revenue < math.inf
        for value, low, high in filter(None, astuple(item)[:4]):
            assert -math.inf < low <= value <= high < math.inf
    backward = lead_worth(build_funnel(cohorts[::-1], sales[::-1], "cba", day, baseline), goal)
    assert all(backward[action] == pytest.approx(worth[action], rel=1e-3) for action in worth)


def test_the_example_in_the_docs_runs(capsys):
    page = (Path(__file__).parents[3] / "docs" / "long-term-reward.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.startswith("long leads on estimated extra sales")


def test_a_variant_without_a_sale_is_never_the_leader_or_a_winner():
    cohorts = [build_cohort("a", leads=300), build_cohort("b"), build_cohort("c")]
    report = sales_report(build_funnel(cohorts, build_sales("c", 2), "abc"), live="ab")
    assert (report.leader, report.winners) == (None, {})
    assert "too few sales" in report.sentence


def test_constant_deal_sizes_give_a_narrow_interval_and_forecast_whatever_the_others_sell():
    cohorts = [build_cohort(action, leads=1000, visitors=10_000) for action in "ab"] + [build_cohort("a", 20, day=99)]
    sales = build_sales("a", 100) + build_sales("b", 40, amount=2000) + build_sales("b", 1, amount=1e6)
    a = sales_report(build_funnel(cohorts, sales), "revenue").actions["a"]
    assert astuple(a.extra_revenue) == pytest.approx([a.extra_sales.value * 100, 0.8, 1.25], rel=0.1)
    assert a.expected_revenue / a.expected_sales == pytest.approx(100, rel=0.1)


def test_the_forecast_is_the_sum_of_the_actions_and_has_an_interval():
    cohorts = [build_cohort(action, 500, day=day) for action in "ab" for day in (0, 99)]
    report = sales_report(build_funnel(cohorts, build_sales("a", 50, delay=10) + build_sales("b", 50, delay=10)))
    assert report.expected_sales.value == pytest.approx(sum(item.expected_sales for item in report.actions.values()))
    assert report.expected_sales.value == pytest.approx(100, rel=0.15)
    assert 10 < report.expected_sales.low < 85 < 115 < report.expected_sales.high < 1000
    assert report.expected_revenue.value == pytest.approx(100 * report.expected_sales.value, rel=0.02)
