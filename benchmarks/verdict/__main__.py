"""Print the verdict's error rates, coverage, power and speed as Markdown tables."""

import argparse
import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from benchmarks.summary import format_header, format_row
from benchmarks.verdict.campaigns import Campaign
from benchmarks.verdict.measures import (
    Checks,
    check_intervals,
    check_replay,
    drop_visits,
    find_first_warning,
    find_first_winner,
)
from benchmarks.verdict.setups import IDENTICAL, LIFTED, LOST_VISITS, VARIED
from benchmarks.verdict.speed import measure_speed
from learner.simulation.scenarios import START

Rows = Iterator[Sequence[str]]


def measure_false_winners(seeds: range) -> Rows:
    yield "identical variants, a look every hour", "winner declared", "imbalance warning"
    for name, setup in IDENTICAL.items():
        declared, warned = [], []
        for seed in seeds:
            campaign = Campaign(setup, seed)
            declared.append(find_first_winner(campaign, campaign.get_hour_ends()) is not None)
            warned.append(find_first_warning(campaign, campaign.get_hour_ends()) is not None)
        yield name, format_share(declared), format_share(warned)


def measure_coverage(seeds: range) -> Rows:
    columns = ["rate", "mean", "lift", "gain", "fixed action", "equal split"]
    yield "campaign", *columns[:4], *(f"replay: {column}" for column in columns[4:])
    for name, setup in VARIED.items():
        campaigns = (Campaign(setup, seed) for seed in seeds)
        checks = merge_checks(
            checks
            for campaign in campaigns
            for checks in (
                check_intervals(campaign, START + (campaign.end - START) / 4),
                check_intervals(campaign, campaign.end),
                check_replay(campaign),
            )
        )
        yield name, *(format_share(checks[column]) for column in columns)


def measure_replay_coverage(seeds: range) -> Rows:
    ids = ["interval_estimate", "interval_estimate_classic"]
    yield "campaign", *(f"replay: `{id}`" for id in ids)
    for name in ["3 variants, 3,000 visitors", "far apart", "ranking reshuffled"]:
        checks = merge_checks(check_replay(Campaign(VARIED[name], seed), ids) for seed in seeds[: len(seeds) // 4])
        yield name, *(format_share(checks[id]) for id in ids)


def measure_power(seeds: range) -> Rows:
    yield "a true lift of 25%", "visitors to call 25% of campaigns", "50%", "80%", "wrong winner"
    for name, setup in LIFTED.items():
        campaigns = (Campaign(setup, seed) for seed in seeds[: len(seeds) // 2])
        calls = [
            find_first_winner(campaign, START + np.geomspace(7200, campaign.end - START, 100)) for campaign in campaigns
        ]
        visitors = [call[1] if call and call[0] == 0 else np.inf for call in calls]
        wrong = [call is not None and call[0] != 0 for call in calls]
        yield (
            name,
            *(format_quantile(visitors, level, setup.scenario.visitors) for level in (0.25, 0.5, 0.8)),
            format_share(wrong),
        )


def measure_lost_visits(seeds: range) -> Rows:
    yield "visits lost", "warned within 30,000 visitors", "median visitors to the warning"
    warnings = defaultdict(list)
    for seed in seeds[: len(seeds) // 2]:
        complete = Campaign(LOST_VISITS, seed)
        busiest = np.argsort(-complete.counts.sum(axis=(0, 1, 3)))
        for action, rank in zip(busiest, ["busiest", "second busiest"], strict=False):
            for lost_share in (0.1, 0.3, 0.5):
                campaign = copy.deepcopy(complete)
                drop_visits(campaign, action, lost_share, seed)
                warned = find_first_warning(campaign, campaign.get_hour_ends())
                warnings[f"{lost_share:.0%} of the {rank} of 4 variants"].append(warned or np.inf)
    for name, visitors in warnings.items():
        yield (
            name,
            format_share(np.isfinite(visitors).tolist()),
            format_quantile(visitors, 0.5, LOST_VISITS.scenario.visitors),
        )


def merge_checks(all_checks: Iterable[Checks]) -> Checks:
    merged: Checks = defaultdict(list)
    for checks in all_checks:
        for name, results in checks.items():
            merged[name] += results
    return merged


def format_share(results: Sequence[bool]) -> str:
    return f"{np.mean(results):.1%}"


def format_quantile(visitors: Sequence[float], level: float, limit: int) -> str:
    value = np.quantile(visitors, level, method="higher")
    return f"{float(f'{value:.2g}'):,.0f}" if np.isfinite(value) else f"over {limit:,}"


PARTS: dict[str, Callable[[range], Rows]] = {
    "winners": measure_false_winners,
    "coverage": measure_coverage,
    "learners": measure_replay_coverage,
    "power": measure_power,
    "leaks": measure_lost_visits,
    "speed": measure_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdict", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--campaigns", type=int, default=100, help="a row; the costly tables take a half or a quarter")
    parser.add_argument("--seed", type=int, default=30_000, help="the first; tuning used lower seeds")
    options = parser.parse_args()
    if options.campaigns < 4 or options.seed < 0:
        parser.error("--campaigns must be 4 or more, and --seed 0 or more")
    for part in options.only:
        for number, row in enumerate(PARTS[part](range(options.seed, options.seed + options.campaigns))):
            print(format_row(*row) if number else format_header(*row), flush=True)
        print()


if __name__ == "__main__":
    main()
