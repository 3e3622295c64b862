"""Multivariate campaigns: each action is a combination of options."""

import itertools
import json

import numpy as np
import pytest

from benchmarks.regret import baselines
from benchmarks.regret.multivariate import run_default_learner
from learner import create_learner
from learner.inference import posterior
from learner.sales import DAY, Funnel, lead_worth
from learner.simulation.scenarios import MULTIVARIATE_SCENARIOS, START, World

ELEMENTS = {f"{headline}{image}": {"headline": headline, "image": image} for headline in "abc" for image in "12"}


@pytest.fixture
def learner():
    return create_learner("interval_estimate", list(ELEMENTS), elements=ELEMENTS)


def add_days(learner, get_rate, days=(0,), actions=ELEMENTS, visitors=2000, context=None):
    for day, action in itertools.product(days, actions):
        learner.update(action, np.arange(visitors) < get_rate(action) * visitors, context, START + day * DAY)


def favor_headline(headline):
    return lambda action: 0.08 if action[0] == headline else 0.05


def test_an_unserved_combination_is_predicted_from_its_options(learner):
    rates = {"a1": 0.04, "a2": 0.06, "b1": 0.06, "c1": 0.03, "c2": 0.045}
    add_days(learner, rates.get, actions=rates, visitors=10_000)
    recommendation = learner.get_recommendation()
    assert recommendation.action == "b2"
    assert recommendation.rates["b2"].low < 0.09 < recommendation.rates["b2"].high


def test_option_effects_say_which_element_matters(learner):
    add_days(learner, favor_headline("b"), visitors=200)
    assert learner.get_recommendation().elements["image"].matters is None
    add_days(learner, favor_headline("b"), range(1, 6))
    headline, image = learner.get_recommendation().elements.values()
    assert (headline.matters, image.matters) == (True, False)
    assert next(iter(headline.options)) == "b"
    assert headline.options["b"].lift.value == pytest.approx(1.6 ** (2 / 3) - 1, rel=0.05)
    assert headline.options["b"].chance_best > 0.99
    assert image.options["1"].lift.low < 0 < image.options["1"].lift.high
    assert image.options["1"].chance_best == pytest.approx(0.5, abs=0.02)


def test_enough_data_finds_a_pure_interaction(learner):
    add_days(learner, lambda action: {"a1": 0.08, "a2": 0.02, "b2": 0.07, "c2": 0.07}.get(action, 0.06), range(10))
    assert learner.get_recommendation().action == "a1"


def test_an_ordinary_action_competes_with_combinations(learner):
    learner.add_action("classic")
    add_days(learner, favor_headline("b"))
    assert learner.probabilities()["classic"] > 0.25  # its warm-up
    add_days(learner, lambda action: 0.12, actions=["classic"])
    recommendation = learner.get_recommendation()
    assert (recommendation.action, recommendation.is_ready) == ("classic", True)
    assert list(recommendation.elements) == ["headline", "image"]


def test_paused_options_still_inform_the_other_elements_and_new_ones_are_explored(learner):
    add_days(learner, lambda action: 0.09 if action[1] == "2" else 0.05, visitors=5000)
    for image in "12":
        learner.add_action(f"d{image}", {"headline": "d", "image": image})
    weights = learner.probabilities()
    assert weights["d2"] > 0.2 > 0.02 > weights["d1"]
    for action in ELEMENTS:
        learner.remove_action(action)
    effects = learner.get_recommendation().elements
    assert list(effects) == ["image"]
    assert effects["image"].options["2"].chance_best > 0.95


def test_load_uses_paused_combinations(build_histograms):
    rows = [
        (action, {}, START, START + DAY, reward, count)
        for action in ["a1", "a2", "b1", "b2"]
        for reward, count in [(0, 9000), (1, 900 if action[1] == "2" else 500)]
    ]
    learner = create_learner("interval_estimate", ["c1", "c2"], elements=ELEMENTS)
    learner.load(build_histograms(rows), START + DAY)
    assert learner.get_recommendation().chance_best["c2"] > 0.95


def test_segments_and_changes_are_detected(learner):
    add_days(learner, favor_headline("a"), range(10), visitors=500, context={"device": "mobile"})
    add_days(learner, favor_headline("b"), range(10), visitors=500, context={"device": "desktop"})
    assert learner.choose({"device": "mobile"})[0] + learner.choose({"device": "desktop"})[0] == "ab"
    for device in ("mobile", "desktop"):
        add_days(learner, favor_headline("c"), range(10, 16), visitors=500, context={"device": device})
    recommendation = learner.get_recommendation()
    assert (recommendation.action[0], recommendation.segment_winners) == ("c", ())
    assert recommendation.since == pytest.approx(START + 10 * DAY, abs=DAY)


@pytest.mark.parametrize("has_change", [False, True])
def test_the_subspace_approximation_of_large_models_matches_the_exact_fit(learner, monkeypatch, has_change):
    for source in range(6):
        add_days(learner, favor_headline("ab"[source % 2]), range(4), visitors=200, context={"source": str(source)})
        if has_change:
            add_days(learner, favor_headline("c"), range(4, 8), visitors=200, context={"source": str(source)})
    exact = learner.estimates({"source": "0"})
    monkeypatch.setattr(posterior, "MAX_EXACT_PARAMETERS", 0)
    monkeypatch.setattr(posterior, "SUBSPACE_SIZE", 24)  # of 30
    learner.set_worth({})
    for action, estimate in learner.estimates({"source": "0"}).items():
        assert (estimate.mean, estimate.upper) == pytest.approx((exact[action].mean, exact[action].upper), rel=0.03)


def test_sales_of_one_combination_raise_the_worth_of_its_options():
    cohorts = [(action, 0, DAY, 4000, 200, 0) for action in ELEMENTS if action != "b2"]
    counts = {"a1": 10, "a2": 10, "b1": 50, "c1": 10, "c2": 10}
    sales = [
        (action, hash((action, i)) % 2**40, DAY / 2, DAY, 100.0, False)
        for action in counts
        for i in range(counts[action])
    ]
    funnel = Funnel.from_rows(list(ELEMENTS), cohorts, sales, window=30 * DAY, as_of=60 * DAY)
    assert lead_worth(funnel, "sales")["b2"][0] < 0.12
    assert lead_worth(funnel, "sales", ELEMENTS)["b2"][0] == pytest.approx(0.25, rel=0.25)
    assert lead_worth(funnel, "revenue", ELEMENTS)["b2"][0] == pytest.approx(25, rel=0.25)


def test_elements_survive_a_restore(learner):
    add_days(learner, favor_headline("b"), visitors=300)
    restored = create_learner("interval_estimate", ["other"])
    restored.restore(json.loads(json.dumps(learner.state())))
    assert restored.get_recommendation() == learner.get_recommendation()


@pytest.mark.parametrize("elements", [["a"], {"a": "headline"}, {"a": {"headline": 1}}, {1: {"headline": "a"}}])
def test_invalid_elements_are_rejected(elements):
    with pytest.raises(ValueError, match="options"):
        create_learner("interval_estimate", ["a"], elements=elements)


def test_regret_is_well_below_thompson_samplings_and_intervals_cover():
    worlds = [World(MULTIVARIATE_SCENARIOS["3x2x2"], seed) for seed in range(6)]
    regrets, is_covered = zip(*map(run_default_learner, worlds), strict=True)
    assert sum(regrets) < 0.7 * sum(world.compute_regret(baselines.Thompson(world)) for world in worlds)
    assert np.mean(is_covered) > 0.88


def test_a_few_visitors_do_not_decide_between_two_variants_with_elements():
    elements = {f"{variant}{option}": {f"{variant}:headline": option} for variant in "ab" for option in "12"}
    learner = create_learner("interval_estimate", list(elements), elements=elements)
    learner.update("a1", [1, 1, 1, 1])
    learner.update("b1", [0, 0, 0])
    assert list(learner.probabilities().values()) == pytest.approx([0.25] * 4)
