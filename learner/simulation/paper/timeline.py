"""Users' timelines: organic views, a recommendation, perhaps a click, then sales; and so on for several rounds."""

from dataclasses import dataclass

import numpy as np

from learner.simulation.paper.world import DIMENSIONS, PRODUCTS, VIEWS, World
from learner.stats.arrays import Floats, Ints


class Users:
    """Browsing depends on ω alone, so it is drawn once and every agent meets the same users."""

    def __init__(self, world: World, count: int, rounds: int, rng: np.random.Generator) -> None:
        self.omega = rng.standard_normal((count, DIMENSIONS))
        self.view_probabilities = world.get_view_probabilities(self.omega)
        self.click_probabilities = world.get_click_probabilities(self.omega)
        views = rng.multinomial(VIEWS, self.view_probabilities, (rounds, count)).cumsum(axis=0)
        self.shares: Floats = views / views.sum(axis=2, keepdims=True)  # rounds × users × products, of views so far

    def get_click_probability(self, product: Ints) -> Floats:
        return self.click_probabilities[np.arange(len(product)), product]


@dataclass(frozen=True)
class Log:
    """The agents' training data: one row for each recommendation."""

    shares: Floats
    product: Ints
    clicked: Floats
    sales: Floats  # until the user's next recommendation


def log_random_recommendations(world: World, users: Users, rng: np.random.Generator) -> Log:
    products = rng.integers(PRODUCTS, size=users.shares.shape[:2])
    clicked, sales = np.zeros(products.shape), np.zeros(products.shape)
    delta = users.omega.copy()
    for round_index, product in enumerate(products):
        clicks = rng.random(len(product)) < users.get_click_probability(product)
        delta[clicks] = world.apply_click(delta[clicks], product[clicks])
        clicked[round_index] = clicks
        sales[round_index] = rng.binomial(VIEWS, world.get_sale_probability(delta, product, users.view_probabilities))
    return Log(users.shares.reshape(-1, PRODUCTS), products.ravel(), clicked.ravel(), sales.ravel())


def compute_extra_sales(world: World, users: Users, products: Ints) -> Floats:
    """Return each user's expected sales under `products` (rounds × users), minus those with no click.

    Clicks are rare, so every click pattern is enumerated with its probability instead of being sampled.
    """
    delta, probability = users.omega[None], np.ones((1, len(users.omega)))
    extra = np.zeros(len(users.omega))
    for product in products:
        click = users.get_click_probability(product)
        delta = np.concatenate([delta, world.apply_click(delta, product)])
        probability = np.concatenate([probability * (1 - click), probability * click])
        sales = VIEWS * world.get_sale_probability(delta, product, users.view_probabilities)
        extra += (probability * (sales - sales[0])).sum(axis=0)  # the first pattern is the one with no click
    return extra
