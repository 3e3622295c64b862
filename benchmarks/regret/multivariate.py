"""Regret, interval coverage and visitors until ready, when the actions are all combinations of some elements."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.regret import baselines, recommendation
from benchmarks.summary import FINAL_SEED, format_header, format_mean, format_ratio, format_row
from learner import create_learner
from learner.simulation.scenarios import MULTIVARIATE_SCENARIOS, World

BASELINES = {
    "upper bound": baselines.UpperBoundOnly,
    "Thompson": baselines.Thompson,
    "Hill et al.": baselines.MultivariateThompson,
    "equal": baselines.EqualSplit,
}
# The default learner's maximum regret, as a multiple of each baseline's.
TARGETS = {
    "3x2x2": {"Thompson": 0.55, "Hill et al.": 0.6},
    "2x2x2x2x3": {"Thompson": 0.4, "Hill et al.": 0.5},
    "3x2x2_interaction": {"Thompson": 0.65, "Hill et al.": 0.65},
}
MAX_VISITORS = 100_000  # while waiting for the recommendation
COVERAGE_VISITORS = (2000, 20_000)


def run_default_learner(world: World) -> tuple[float, list[bool]]:
    """Return the regret, and whether each option's interval holds its true lift at each of `COVERAGE_VISITORS`."""
    learner = create_learner("interval_estimate", world.initial_actions, elements=world.elements)
    regret, visitors, is_covered = 0.0, 0, []
    for batch in world.run_campaign(learner):
        regret, visitors = regret + batch.regret, visitors + batch.visitors.sum()
        if visitors in COVERAGE_VISITORS:
            log_rates = np.log(batch.rates.mean(axis=0))
            for element, effect in learner.get_recommendation().elements.items():
                options = np.array([world.elements[action][element] for action in world.actions])
                for name, option in effect.options.items():
                    truth = np.expm1(log_rates[options == name].mean() - log_rates.mean())
                    is_covered.append(option.lift.low <= truth <= option.lift.high)
    return regret, is_covered


def measure_regret(name: str, seeds: range) -> list[str]:
    worlds = [World(MULTIVARIATE_SCENARIOS[name], seed) for seed in seeds]
    regrets, is_covered = zip(*map(run_default_learner, worlds), strict=True)
    cells = [format_mean(regrets)]
    for baseline, create_policy in BASELINES.items():
        baseline_regrets = np.array([world.compute_regret(create_policy(world)) for world in worlds])
        cells.append(format_ratio(np.array(regrets), baseline_regrets, TARGETS.get(name, {}).get(baseline)))
    return [str(len(seeds)), *cells, f"{np.mean(is_covered):.1%}"]


def measure_readiness(name: str, seeds: range) -> list[str]:
    scenario = replace(MULTIVARIATE_SCENARIOS[name], visitors=MAX_VISITORS)
    return recommendation.format_outcomes([recommendation.run_until_ready(World(scenario, seed)) for seed in seeds])


PARTS = {
    "regret": (
        measure_regret,
        ["worlds", "default", *(f"× {name}" for name in BASELINES), "intervals cover"],
    ),
    "ready": (measure_readiness, recommendation.COLUMNS),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regret.multivariate", description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=MULTIVARIATE_SCENARIOS, default=list(MULTIVARIATE_SCENARIOS))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--combinations", type=int, default=2400, help="of each scenario, summed over its worlds")
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first world")
    options = parser.parse_args()
    for measure, columns in (PARTS[part] for part in options.only):
        print(format_header("elements", *columns))
        for name in options.scenarios:
            world_count = max(options.combinations // MULTIVARIATE_SCENARIOS[name].actions, 2)
            print(format_row(name, *measure(name, range(options.seed, options.seed + world_count))), flush=True)
        print()


if __name__ == "__main__":
    main()
