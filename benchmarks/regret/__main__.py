"""Run every policy in the same simulated campaigns, and print each one's regret in conversions."""

import argparse
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.regret import baselines, report
from benchmarks.summary import FINAL_SEED, format_header
from learner import create_learner
from learner.simulation.scenarios import SCENARIOS, World
lazy from benchmarks.regret.peer import Mabwiser, get_best_policy


def create_mabwiser(world):
    return Mabwiser(world, get_best_policy(world.scenario))


POLICIES = {
    "default": lambda world: create_learner("interval_estimate", world.initial_actions),
    "upper bound": baselines.UpperBoundOnly,
    "Thompson": baselines.Thompson,
    "GrowthBook": baselines.GrowthBook,
    "GrowthBook eager": baselines.GrowthBookEager,
    "classic": baselines.Classic,
    "MABWiser": create_mabwiser,
    "commit": baselines.ExploreThenCommit,
    "equal": baselines.EqualSplit,
}


def measure_regret(scenario, policy, options):
    """Return the regret in each world. Shorter scenarios get more worlds, for the same cost."""
    count = max(2, int(options.visitors / SCENARIOS[scenario].visitors))
    cache_path = options.keep and options.keep / f"{scenario}-{policy}-{options.seed}.npy"
    regrets = np.load(cache_path).tolist() if cache_path and cache_path.exists() else []
    for seed in range(options.seed + len(regrets), options.seed + count):
        world = World(SCENARIOS[scenario], seed)
        regrets.append(world.compute_regret(POLICIES[policy](world)))
    if cache_path:
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        np.save(cache_path, regrets)
    return np.array(regrets[:count])


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regret", description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--policies", nargs="+", choices=POLICIES, default=list(POLICIES))
    parser.add_argument("--visitors", type=float, default=9e6, help="for each scenario and policy, over all worlds")
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first world")
    parser.add_argument(
        "--keep", type=Path, help="a directory in which results are saved, and from which they are reused"
    )
    parser.add_argument("--plot", type=Path, help="a PNG file to draw")
    options = parser.parse_args()
    if "MABWiser" in options.policies and not find_spec("mabwiser"):
        print("MABWiser is left out, since it is not installed. See docs/learners.md.\n")
        options.policies.remove("MABWiser")

    print(format_header("scenario", "worlds", *options.policies))
    results = {}
    for scenario in options.scenarios:
        results[scenario] = {policy: measure_regret(scenario, policy, options) for policy in options.policies}
        print(report.format_regret_row(scenario, results[scenario]), flush=True)
    if "default" in options.policies:
        print("\n" + report.format_ratio_table(results))
    if options.plot:
        report.plot_regret(results, options.plot)


if __name__ == "__main__":
    main()
