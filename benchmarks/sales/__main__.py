"""Measure the sales estimates, and the default learner when they drive it."""

import argparse
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.sales import calibration, forecast, late, plots, qualified, three_winners
from benchmarks.sales.builders import build_daily_cohorts
from benchmarks.summary import (
    FINAL_SEED,
    IMAGES,
    format_mean,
    format_ratio,
    format_ratio_target,
    print_table,
    print_targets,
)
from learner.sales import DAY, Baseline, Funnel, Goal, Sales, lead_worth, sales_report
from learner.simulation.three_winners import PAGES


def measure_winners(seeds: range, images: Path) -> None:
    seeds = range(seeds.start, seeds.start + 10 * len(seeds))  # these runs are cheap
    picks = {known: [three_winners.get_winners(seed, known) for seed in seeds] for known in (1.0, 0.8, 0.5)}
    print_table(
        f"Three winners, 20,000 visitors split equally: how often each measure picks C, of {len(seeds)} runs",
        ["warm visitors on record", *picks[1.0][0]],
        (
            [f"{k:.0%}", *(format_mean([item[m] == "C" for item in runs], ".1%") for m in runs[0])]
            for k, runs in picks.items()
        ),
    )
    right = np.array([item["extra sales"] == "C" for item in picks[1.0]])
    print_targets([format_ratio_target("the estimate picks C", right, np.ones(len(right)), 0.95, at_least=True)])
    plots.plot_three_winners(seeds[0], images / "sales-three-winners.png")


def measure_weights(seeds: range, images: Path) -> None:
    rows = []
    sizes: dict[Goal | None, list[int]] = {None: [20_000], "sales": [6_000, 20_000, 60_000], "revenue": [20_000]}
    for goal, visitors in ((item, size) for item in sizes for size in sizes[item]):
        runs = (three_winners.Campaign(np.random.default_rng(seed), visitors).run_learner(goal) for seed in seeds)
        last = np.array([list(run.values()) for run in runs])
        favoured = (format_mean(last.argmax(axis=1) == page, ".0%") for page in range(len(PAGES)))
        rows.append([goal or "leads", f"{visitors:,}", *favoured])
    title = f"Three winners under the default learner, over 60 days: where the weight ends, of {len(seeds)} runs"
    print_table(title, ["goal", "visitors", *PAGES], rows)


def measure_late_sales(seeds: range, images: Path) -> None:
    curves = {
        family: {
            policy: np.array([late.compute_sales_regret(family, policy, seed) for seed in seeds])
            for policy in late.POLICIES
        }
        for family in late.FAMILIES
    }
    print_table(
        f"Sales lost in {late.DAYS} days, mean ± standard error of {len(seeds)} worlds",
        ["policy", *curves],
        ([policy, *(format_mean(regrets[policy][:, -1]) for regrets in curves.values())] for policy in late.POLICIES),
    )
    print_targets(
        format_ratio_target(
            f"{family}: against {policy}", curves[family][late.SALES_GOAL][:, -1], regrets[:, -1], limit
        )
        for family, baseline, limit in late.TARGETS
        for policy, regrets in curves[family].items()
        if policy.startswith(baseline)
    )
    plots.plot_late_sales(curves, images / "sales-late.png")


def measure_qualified_leads(seeds: range, images: Path) -> None:
    regrets = {
        name: [
            np.array([qualified.compute_qualified_regret(scenario, seed, uses_stages=uses_stages) for seed in seeds])
            for uses_stages in (True, False)
        ]
        for name, scenario in qualified.SCENARIOS.items()
    }
    print_table(
        f"Qualified leads lost in {qualified.DAYS} days, mean ± standard error of {len(seeds)} runs",
        ["scenario", "goal qualified leads", "goal leads"],
        ([name, *map(format_mean, pair)] for name, pair in regrets.items()),
    )
    print_targets(
        format_ratio_target(name, *pair, qualified.TARGET_RATIO)
        for name, pair in regrets.items()
        if qualified.SCENARIOS[name].has_target
    )


def measure_calibration(seeds: range, images: Path) -> None:
    rows = []
    for goal, pages, identical, equal_split in calibration.SETTINGS:
        runs = [calibration.monitor_campaign(seed, goal, pages, identical, equal_split) for seed in seeds]
        column = {key: [run[key] for run in runs] for key in runs[0]}
        rows.append(
            [
                goal,
                f"{pages}, {'identical' if identical else 'different'}",
                "equal split" if equal_split else "default learner",
                *(format_mean(column[key], ".1%") for key in ("wrong winner", "right winner", "covered")),
                f"{np.mean(column['expected']):.0f} / {np.mean(column['to come']):.0f}",
            ]
        )
    header = ["goal", "pages", "traffic", "wrong winner", "right winner", "intervals cover", "expected / came"]
    print_table(
        f"The report, read daily for 120 days while the lead rate swings, in {len(seeds)} campaigns", header, rows
    )


def measure_forecast(seeds: range, images: Path) -> None:
    rows = []
    for family in forecast.FAMILIES:
        errors = np.array([forecast.measure_errors(family, seed) for seed in seeds])
        ours, baseline, coverage = np.abs(errors).mean(axis=1).T
        means = [f"{ours.mean():.0%}", f"{errors[..., 0].mean():+.0%}", f"{baseline.mean():.0%}"]
        rows.append([family, *means, format_ratio(ours, baseline, 1), f"{coverage.mean():.0%}"])
    header = ["funnel", "error", "bias", "Kaplan–Meier's error", "× Kaplan–Meier", "intervals cover"]
    print_table(f"Sales still expected: mean absolute error at five cutoffs, in {len(seeds)} funnels", header, rows)


def measure_speed(seeds: range, images: Path) -> None:
    rows, rng = [], np.random.default_rng(seeds[0])
    for sales in (50_000, 500_000):
        action, day = np.indices((5, 365)).reshape(2, -1)
        leads = np.full(len(day), 10 * sales / len(day))
        cohorts = build_daily_cohorts(action, day, 20 * leads, leads, leads / 5)
        owners = rng.integers([[5], [10 * sales]], size=(2, sales))
        at, delay, amount = rng.uniform(0, 300 * DAY, sales), rng.lognormal(13, 1, sales), rng.lognormal(7, 1, sales)
        sold = Sales(owners[0], owners[1], at, delay, amount, rng.random(sales) < 0.3)
        funnel = Funnel(late.PAGES, cohorts, sold, late.WINDOW, 365 * DAY, Baseline(100, 1_000))
        times = (
            timeit.repeat(partial(job, funnel, "revenue"), number=1, repeat=9) for job in (lead_worth, sales_report)
        )
        rows.append([f"{sales:,}", *(f"{1000 * np.median(seconds):.0f} ms" for seconds in times)])
    print_table("Median time for five variants and a year of days", ["sales", "lead_worth", "sales_report"], rows)


PARTS = {
    "winners": measure_winners,
    "weights": measure_weights,
    "late": measure_late_sales,
    "qualified": measure_qualified_leads,
    "trust": measure_calibration,
    "forecast": measure_forecast,
    "speed": measure_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sales", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=150)
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first run")
    parser.add_argument("--images", type=Path, default=IMAGES, help="the directory for the plots")
    options = parser.parse_args()
    if options.runs < 2 or options.seed < 0:
        parser.error("it takes at least 2 runs, and a seed of 0 or more")
    options.images.mkdir(parents=True, exist_ok=True)
    for part in options.only:
        PARTS[part](range(options.seed, options.seed + options.runs), options.images)


if __name__ == "__main__":
    main()
