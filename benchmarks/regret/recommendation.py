"""The visitors until the recommendation is ready, and the true loss of following it, with a look every 100 visitors."""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.summary import FINAL_SEED, format_header, format_mean, format_row
from learner import create_learner
from learner.simulation.scenarios import Scenario, World

MAX_VISITORS = 40_000
FORECAST_LOOKS = (1000, 8000)  # visitor counts at which `more_visitors` is checked
STEADY = Scenario(visitors=MAX_VISITORS)
VARIATIONS = {
    "steady": STEADY,
    "spread 0.1": replace(STEADY, spread=0.1),
    "spread 0.5": replace(STEADY, spread=0.5),
    "swinging base rate": replace(STEADY, swing=0.5),
    "late conversions": replace(STEADY, delay_hours=6),
    "late variant": replace(STEADY, late_action=True, join_share=0.075),
}


class Outcome(NamedTuple):
    visitors: float  # until ready; infinite if it never was
    loss: float  # of the action recommended then (or at the end), as a share of the best action's rate
    early_ratio: float  # the visitors needed after the first of FORECAST_LOOKS, over `more_visitors`; NaN if ready
    late_ratio: float  # likewise after the second


def run_until_ready(world: World, learner_id: str = "interval_estimate") -> Outcome:
    """Looks before a late action has joined do not count."""
    learner = create_learner(learner_id, world.initial_actions, elements=world.elements)
    visitors, forecasts, is_ready = 0, dict.fromkeys(FORECAST_LOOKS, np.nan), False
    for batch in world.run_campaign(learner):
        visitors += int(batch.visitors.sum())
        decision = learner.model.get_decision()  # `get_recommendation` without its costlier fields
        if is_ready := bool(decision and decision.is_ready and len(learner.actions) == len(world.actions)):
            break
        if visitors in forecasts:
            forecasts[visitors] = learner.get_recommendation().more_visitors or np.nan
    rates, visitors = batch.rates.mean(axis=0), visitors if is_ready else np.inf
    ratios = [(visitors - look) / forecast for look, forecast in forecasts.items()]
    return Outcome(visitors, 1 - rates[decision.leader] / rates.max(), *ratios)


def format_outcomes(outcomes: list[Outcome]) -> list[str]:
    visitors, losses, *ratios = np.array(outcomes).T
    medians = [f"{np.quantile(visitors, level, method='higher'):,.0f}" for level in (0.5, 0.8)]
    shares = [format_mean(losses, ".2%"), format_mean(losses > 0.05, ".1%")]
    return [str(len(outcomes)), *medians, *shares, ", ".join(f"{np.nanmedian(row):.1f}" for row in ratios)]


COLUMNS = "worlds", "median visitors", "80% ready by", "mean loss", "loss over 5%", "needed / forecast"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regret.recommendation", description=__doc__)
    parser.add_argument("--variations", nargs="+", choices=VARIATIONS, default=list(VARIATIONS))
    parser.add_argument("--worlds", type=int, default=1500, help="of steady traffic; the other rows take an eighth")
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first world")
    options = parser.parse_args()
    print(format_header("traffic", "variants", "learner", *COLUMNS))
    for name in options.variations:
        is_steady = name == "steady"
        seeds = range(options.seed, options.seed + max(options.worlds // (1 if is_steady else 8), 2))
        for action_count in (2, 4):
            scenario = replace(VARIATIONS[name], actions=action_count)
            for learner_id in ("interval_estimate", "equal_split")[: 1 + is_steady]:
                outcomes = [run_until_ready(World(scenario, seed), learner_id) for seed in seeds]
                print(format_row(name, str(action_count), f"`{learner_id}`", *format_outcomes(outcomes)), flush=True)


if __name__ == "__main__":
    main()
