"""The campaigns that are simulated."""

from typing import Any

from benchmarks.verdict.campaigns import MONEY, Setup
from learner.simulation.scenarios import Scenario


def build_null_scenario(
    actions: int, rate: float, days: int, per_day: int, swing_days: float = 1, **options: Any
) -> Scenario:
    return Scenario(actions, rate, days * per_day, per_day, spread=0, swing=0.5, swing_days=swing_days, **options)


IDENTICAL = {
    "2 variants, 5%, 14 days of 1,000": Setup(build_null_scenario(2, 0.05, 14, 1000)),
    "2 variants, 30%, 7 days of 20,000": Setup(build_null_scenario(2, 0.3, 7, 20_000), refreshes=2),
    "2 variants, 5%, 7 days of 50,000, tripled at launch": Setup(
        Scenario(2, 0.05, 350_000, 50_000, spread=0), launch=3, refreshes=2
    ),
    "2 variants, 10%, 14 days of 20,000, equal split": Setup(
        build_null_scenario(2, 0.1, 14, 20_000), learner="equal_split"
    ),
    "3 variants, 8%, 7 days of 20,000, one joins late": Setup(
        build_null_scenario(3, 0.08, 7, 20_000, late_action=True)
    ),
    "4 variants, 1%, 21 days of 2,000, weekly swing": Setup(build_null_scenario(4, 0.01, 21, 2000, 7)),
    "8 variants, 4%, 10 days of 5,000": Setup(build_null_scenario(8, 0.04, 10, 5000)),
    "2 variants, 5%, 7 days of 5,000, 3 segments, 6 hours' delay": Setup(
        build_null_scenario(2, 0.05, 7, 5000, segments=3, delay_hours=6)
    ),
    "2 variants, 5%, 10 days of 5,000, money": Setup(build_null_scenario(2, 0.05, 10, 5000), rewards=MONEY),
    "2 variants, 5%, 100 days of 300, weekly swing": Setup(build_null_scenario(2, 0.05, 100, 300, 7), refreshes=1 / 6),
}

VARIED = {
    "identical, daily swing": Setup(build_null_scenario(4, 0.05, 10, 2000), refreshes=1 / 2),
    "identical, 8 variants": Setup(build_null_scenario(8, 0.04, 10, 5000), refreshes=1 / 2),
    "3 variants, 3,000 visitors": Setup(Scenario(3, 0.08, 3000)),
    "daily swing": Setup(Scenario(per_day=5000, swing=0.5, swing_days=1)),
    "rate of 0.5%": Setup(Scenario(5, 0.005, 30_000), refreshes=1 / 8),
    "far apart": Setup(Scenario(spread=0.7, per_day=3000), refreshes=1 / 2),
    "segments differ": Setup(Scenario(segments=3, segments_differ=True), refreshes=1 / 8),
    "ranking reshuffled": Setup(Scenario(visitors=60_000, per_day=2000, reshuffle=True), refreshes=1 / 6),
    "joins late, converts late": Setup(Scenario(late_action=True, delay_hours=6, swing=0.5), refreshes=1 / 6),
    "paused, then promoted": Setup(Scenario(swing=0.5), refreshes=1 / 6, operator=True),
    "money": Setup(Scenario(), rewards=MONEY, refreshes=1 / 8),
    "small site, 180 days": Setup(Scenario(3, 0.05, 9000, per_day=50, swing=0.5), refreshes=1 / 24),
}

# The first variant is 25% better. Each runs for long enough to see most campaigns settle.
LIFTED = {
    f"{actions} variants, {rate:.0%}, {title}": Setup(
        Scenario(actions, rate, int(conversions / rate), int(1000 / rate), spread=0),
        lift=0.25,
        refreshes=refreshes,
        learner=learner,
    )
    for actions, rate, title, learner, conversions, refreshes in [
        (2, 0.05, "default learner", "interval_estimate", 50_000, 1 / 2),
        (2, 0.05, "equal split", "equal_split", 3000, 1),
        (4, 0.05, "default learner", "interval_estimate", 120_000, 1 / 3),
        (4, 0.05, "equal split", "equal_split", 6000, 1),
    ]
}

LOST_VISITS = Setup(Scenario(4, 0.05, 30_000, 2000, swing=0.5), refreshes=1 / 2)
