"""Whether the running product loses what the library does: python -m benchmarks.regret.live"""

import argparse
import json
import os
import tempfile

import django

from benchmarks.summary import format_header, format_mean, format_row
from harness.stack import Stack
from learner import create_learner
from learner.simulation.scenarios import START
from learner.stats.time_units import DAY
lazy from landing.traffic import populations, runner  # They need django.setup().

LIBRARY_RUNS = 60


def measure_live_regret(stack, visitors, seed):
    run = stack.run_command("simulate_traffic", "--fresh", "--json", "--visitors", visitors, "--seed", seed)
    return json.loads(run.stdout)["expected_loss"]


def measure_library_regret(id, visitors, seed):
    """The population of `simulate_traffic`, with its segments and downloads, given straight to a learner."""
    actions = ["a", "b", "c"]
    population = populations.build_steady_population(actions, [], visitors, seed)
    learner = create_learner(id, actions, seed + 1000)  # The same seed would repeat the population's draws.
    rewards, rates, regret = population.submits * (1 + 0.25 * population.downloads[:, None]), population.rates, 0
    for first in range(0, visitors, runner.BATCH_SIZE):
        batch = range(first, min(first + runner.BATCH_SIZE, visitors))
        contexts = [{"device": population.devices[visitor], "source": population.sources[visitor]} for visitor in batch]
        chosen = [learner.choose(context) for context in contexts]
        for visitor, action, context in zip(batch, chosen, contexts, strict=True):
            at = START + visitor * DAY / population.per_day
            learner.update(action, [rewards[visitor, actions.index(action)]], context, at)
            regret += max(rates.values()) - rates[action]
    return regret


def print_regret(name, regret):
    print(format_row(name, str(len(regret)), format_mean(regret)), flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regret.live", description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="of the live stack")
    parser.add_argument("--visitors", type=int, default=3000)
    options = parser.parse_args()
    print(format_header("", "runs", "conversions lost"))
    with tempfile.TemporaryDirectory() as home:
        with Stack(home) as stack:
            print_regret(
                "live stack", [measure_live_regret(stack, options.visitors, seed) for seed in range(options.runs)]
            )
        os.environ.update(stack.environment)
        django.setup()
        for name, id, runs in [("library", "interval_estimate", LIBRARY_RUNS), ("equal split", "equal_split", 5)]:
            print_regret(name, [measure_library_regret(id, options.visitors, seed) for seed in range(runs)])


if __name__ == "__main__":
    main()
