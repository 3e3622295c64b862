"""The generative model: how users browse, click and buy.

A user has fixed organic features ω, and conversion features δ that start equal to them. A click on product a moves
δ a share κ of the way to that product's conversion embedding Λ. Arrays have users first, unless they say otherwise.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, softmax

from learner.stats.arrays import Floats, Ints

PRODUCTS = 10
DIMENSIONS = 5
VIEWS = 10  # organic views before each recommendation, and purchase opportunities after it
MAX_SALE_PROBABILITY = 0.15  # of one purchase opportunity


class World(ABC):
    def __init__(self, rng: np.random.Generator, kappa: float = 0.2) -> None:
        if not 0 <= kappa <= 1:
            raise ValueError(f"kappa must be from 0 to 1, not {kappa}.")
        self.kappa = kappa
        self.organic = rng.standard_normal((PRODUCTS, DIMENSIONS))
        self.popularity = rng.standard_normal(PRODUCTS)
        self.conversion = self._build_conversion_embeddings(rng.standard_normal((PRODUCTS, DIMENSIONS)))

    def get_interest(self, omega: Floats) -> Floats:
        return np.asarray(omega @ self.organic.T + self.popularity)

    def get_view_probabilities(self, omega: Floats) -> Floats:
        return np.asarray(softmax(self.get_interest(omega), axis=1))

    def get_click_probabilities(self, omega: Floats) -> Floats:
        """RecoGym's curve: about 1% for a product of average interest, and never above 3%."""
        return np.asarray(expit(5 * expit(2 * expit(0.3 * self.get_interest(omega)) - 2) - 6))

    def apply_click(self, delta: Floats, product: Ints) -> Floats:
        return (1 - self.kappa) * delta + self.kappa * self.conversion[product]

    @abstractmethod
    def _build_conversion_embeddings(self, normal: Floats) -> Floats: ...

    @abstractmethod
    def get_sale_probability(self, delta: Floats, product: Ints, view_probabilities: Floats) -> Floats:
        """Return the probability per purchase opportunity after `product` is recommended. `delta` may be stacked."""


class ProductWorld(World):
    """Users can buy the recommended product, clicked or not, so baseline sales differ by product."""

    def _build_conversion_embeddings(self, normal: Floats) -> Floats:
        return normal

    def get_sale_probability(self, delta: Floats, product: Ints, view_probabilities: Floats) -> Floats:
        return np.asarray(MAX_SALE_PROBABILITY * expit(np.einsum("...ud,ud->...u", delta, self.conversion[product])))


class BasketWorld(World):
    """Users can buy any product that they view, so baseline sales do not depend on the recommendation."""

    def _build_conversion_embeddings(self, normal: Floats) -> Floats:
        return np.abs(normal)

    def get_sale_probability(self, delta: Floats, product: Ints, view_probabilities: Floats) -> Floats:
        return np.asarray(
            MAX_SALE_PROBABILITY * np.einsum("...up,up->...u", expit(delta @ self.conversion.T), view_probabilities)
        )
