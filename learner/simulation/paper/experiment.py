"""Train every agent in one world, and measure it on new users."""

from dataclasses import dataclass

import numpy as np

from learner.simulation.paper.agents import RegressionModels, choose_oracle_products
from learner.simulation.paper.timeline import Users, compute_extra_sales, log_random_recommendations
from learner.simulation.paper.world import PRODUCTS, World

AGENTS = ("random", "clicks", "last click", "discounted", "oracle")
MAX_ROUNDS = 8  # evaluation enumerates 2**rounds click patterns


@dataclass(frozen=True)
class Result:
    """Both are per 1,000 users."""

    extra_sales: dict[str, float]  # by agent
    credit: dict[str, float]  # the logged sales that last-click and discounted attribution claim for clicks


def run_world(
    world: World, rng: np.random.Generator, logged_users: int = 100_000, test_users: int = 5_000, rounds: int = 4
) -> Result:
    if not 1 <= rounds <= MAX_ROUNDS or min(logged_users, test_users) < 1:
        raise ValueError(f"logged_users and test_users must be at least 1, and rounds from 1 to {MAX_ROUNDS}.")
    log = log_random_recommendations(world, Users(world, logged_users, rounds, rng), rng)
    models = RegressionModels(log)
    users = Users(world, test_users, rounds, rng)
    choices = {agent: scores.argmax(axis=2) for agent, scores in models.score_products(users.shares).items()}
    choices |= {
        "random": rng.integers(PRODUCTS, size=(rounds, test_users)),
        "oracle": choose_oracle_products(world, users),
    }
    return Result(
        {agent: 1000 * float(compute_extra_sales(world, users, choices[agent]).mean()) for agent in AGENTS},
        {method: 1000 * sales / logged_users for method, sales in models.attribute_sales(log).items()},
    )
