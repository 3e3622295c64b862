"""Measure the false alarms of the traffic and lead alerts, and how soon they notice a real fault."""

import argparse
from dataclasses import dataclass

import numpy as np

from benchmarks.summary import FINAL_SEED, format_mean, print_table
from landing.alerts import patterns
from landing.alerts.patterns import DAY_HOURS, WEEK_HOURS, Counts

QUARTER_DAYS = 91
MAX_FALSE_ALARMS = 1  # in a quarter
DAILY_VISITORS = 300
HOLIDAY_SHARE = 0.3  # of the day's usual traffic
# Relative traffic of each hour from midnight.
OFFICE_HOURS = (1, 1, 1, 1, 1, 2, 4, 9, 18, 26, 28, 26, 20, 24, 26, 24, 20, 14, 9, 7, 6, 4, 3, 2)
SCHEDULED_ADS = (0,) * 8 + (1,) * 10 + (0,) * 6


@dataclass(frozen=True)
class Scenario:
    lead_rate: float = 0.05
    hours: tuple[int, ...] = OFFICE_HOURS
    weekend_share: float = 0.3  # of a weekday's traffic
    daily_spread: float = 0.25  # of the logs of each day's traffic and conversion rate
    history_days: int = 28  # before the quarter


SCENARIOS = {
    "office hours, 5% convert": Scenario(),
    "2% convert": Scenario(lead_rate=0.02),
    "12% convert": Scenario(lead_rate=0.12),
    "ads only on weekdays, 8 to 18": Scenario(hours=SCHEDULED_ADS, weekend_share=0),
    "erratic days": Scenario(daily_spread=0.5),
    "new campaign": Scenario(history_days=0),
}


def simulate_hours(scenario: Scenario, rng: np.random.Generator) -> tuple[Counts, Counts]:
    """A quarter has two holidays, and three newsletters that quintuple six hours' traffic with few leads."""
    day_count = scenario.history_days + QUARTER_DAYS
    days = np.where(np.arange(day_count) % 7 < 5, 1.0, scenario.weekend_share)
    mean = DAILY_VISITORS / days.mean() / sum(scenario.hours)
    days[rng.choice(day_count, round(2 * day_count / QUARTER_DAYS))] *= HOLIDAY_SHARE
    traffic_noise, rate_noise = rng.lognormal(-(scenario.daily_spread**2) / 2, scenario.daily_spread, (2, day_count))
    expected = mean * np.outer(days * traffic_noise, scenario.hours)
    surge = np.zeros_like(expected)
    surge[rng.choice(day_count, round(3 * day_count / QUARTER_DAYS)), 9:15] = 4
    regular, extra = rng.poisson(expected).ravel(), rng.poisson(expected * surge).ravel()
    rate = np.repeat(scenario.lead_rate * rate_noise, DAY_HOURS).clip(max=1)
    return regular + extra, rng.binomial(regular, rate) + rng.binomial(extra, rate / 5)


def list_lead_alarms(visitors: Counts, leads: Counts, start: int) -> list[int]:
    """Return the number of elapsed hours at each alarm from `start` on."""
    alarms: list[int] = []
    last_lead = int(np.flatnonzero(leads[:start]).max(initial=-1))
    for hour in range(start, len(visitors)):
        if leads[hour]:
            last_lead = hour
        elif (not alarms or alarms[-1] <= last_lead) and patterns.find_lead_shortfall(
            visitors[: hour + 1], leads[: hour + 1], hour - last_lead
        ):
            alarms.append(hour + 1)
    return alarms


def list_traffic_alarms(visitors: Counts, start: int) -> list[int]:
    alarms: list[int] = []
    is_open, ended = False, 0
    for elapsed in range(start + 1, len(visitors) + 1):
        if is_open:
            is_open, ended = not patterns.has_traffic_resumed(visitors[:elapsed], elapsed - alarms[-1]), elapsed
        elif is_open := bool(patterns.find_traffic_shortfall(visitors[:elapsed], elapsed - ended)):
            alarms.append(elapsed)
    return alarms


def count_false_alarms(scenario: Scenario, seed: int) -> tuple[int, int]:
    visitors, leads = simulate_hours(scenario, np.random.default_rng(seed))
    start = scenario.history_days * DAY_HOURS
    return len(list_traffic_alarms(visitors, start)), len(list_lead_alarms(visitors, leads, start))


def measure_detection(scenario: Scenario, seed: int) -> tuple[float, float, float]:
    """Return the hours until a broken form is noticed, the leads lost by then, and the hours for stopped ads.

    The fault begins in a random visitor's hour. 2% of the traffic goes on when the ads stop.
    """
    rng = np.random.default_rng(seed)
    visitors, leads = simulate_hours(scenario, rng)
    week = visitors[5 * WEEK_HOURS : 6 * WEEK_HOURS]
    start = 5 * WEEK_HOURS + int(rng.choice(WEEK_HOURS, p=week / week.sum()))
    end = start + 2 * WEEK_HOURS
    is_before = np.arange(end) < start
    form_alarms = list_lead_alarms(visitors[:end], leads[:end] * is_before, start)
    traffic_alarms = list_traffic_alarms(np.where(is_before, visitors[:end], rng.binomial(visitors[:end], 0.02)), start)
    form_hours, traffic_hours = (
        alarms[0] - start if alarms else end - start for alarms in (form_alarms, traffic_alarms)
    )
    return form_hours, leads[start : start + form_hours].sum(), traffic_hours


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.alerts", description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first run")
    options = parser.parse_args()
    seeds, rows = range(options.seed, options.seed + options.runs), []
    for name, scenario in SCENARIOS.items():
        alarms = np.array([count_false_alarms(scenario, seed) for seed in seeds])
        delays = np.array([measure_detection(scenario, seed) for seed in seeds])
        quantiles = (" / ".join(f"{value:.0f}" for value in np.quantile(column, [0.5, 0.9])) for column in delays.T)
        outcome = "met" if alarms.sum(axis=1).mean() <= MAX_FALSE_ALARMS else "MISSED"
        rows.append([name, *(format_mean(column, ".2f") for column in alarms.T), outcome, *quantiles])
    header = ["scenario", "false: traffic", "false: leads", f"≤ {MAX_FALSE_ALARMS} in all"]
    print_table(
        f"False alarms a quarter, and detection (median / 90th percentile), in {options.runs} runs",
        [*header, "broken form, hours", "leads lost", "stopped ads, hours"],
        rows,
    )


if __name__ == "__main__":
    main()
