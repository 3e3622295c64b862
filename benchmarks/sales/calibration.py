"""The report's error rates and coverage under adaptive allocation and a varying lead rate."""

import numpy as np
from scipy.special import ndtr

from benchmarks.sales import late
from learner.sales import Goal, sales_report

SETTINGS: tuple[tuple[Goal, int, bool, bool], ...] = (  # goal, pages, identical, equal split
    ("sales", 2, True, False),
    ("sales", 2, True, True),
    ("sales", 5, True, False),
    ("revenue", 2, True, False),
    ("sales", 3, False, False),
    ("sales", 3, False, True),
    ("revenue", 3, False, False),
)


def monitor_campaign(
    seed: int, goal: Goal, pages: int, identical: bool, equal_split: bool, days: int = 120
) -> dict[str, float]:
    """One campaign: whether a wrong winner was ever called settled, and how the last report compares with the truth."""
    rng = np.random.default_rng(seed)
    world = late.World.sample_world(late.FAMILIES[0], rng)
    if identical:
        # Every other world has equal sales from unequal lead rates.
        world.lead_rate[:] = world.lead_rate if seed % 2 else 0.05
        world.close_rate[:] = 0.005 / world.lead_rate
    world.first_day[pages:] = days + 1
    rates = (world.lead_rate * world.close_rate)[:pages]
    best = None if identical else late.PAGES[rates.argmax()]
    swings = 1 + 0.5 * np.sin(2 * np.pi * (np.arange(days) / 60 + rng.random()))
    campaign, policy, declared = late.Campaign(world, rng), late.DefaultLearner(goal), set()
    for swing in swings:
        weights = policy(campaign)
        campaign.run_day(np.full(pages, 1 / pages) if equal_split else weights, swing)
        decision = policy.learner.model.get_decision()
        if decision and decision.is_ready and decision.worth_sd.any():
            recommendation = policy.learner.get_recommendation()
            declared |= {recommendation.action} if recommendation.settled else set()

    report = sales_report(campaign.build_funnel(), goal)
    arrived = ndtr(np.log(report.horizon / late.MEDIAN_DELAY) / late.DELAY_SPREAD)
    truth = rates * swings.mean() * arrived * (np.exp(late.AMOUNT_SPREAD**2 / 2) if goal == "revenue" else 1)
    intervals = [getattr(item, f"extra_{goal}") for item in report.actions.values()]
    return {
        "wrong winner": bool(declared - {best}),
        "right winner": best in declared,
        "covered": np.mean([item.low <= true <= item.high for item, true in zip(intervals, truth, strict=True)]),
        "expected": report.expected_sales.value,
        "to come": campaign.count_future_sales(),
    }
