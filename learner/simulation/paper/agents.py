"""Agents that score each product from a user's shares of views, trained on a log alone; and the oracle."""

import numpy as np

from learner.simulation.paper.timeline import Log, Users, compute_extra_sales
from learner.simulation.paper.world import PRODUCTS, World
from learner.stats.arrays import Floats, Ints

_PENALTIES = np.geomspace(0.1, 1e4, 16)


class RidgeModel:
    """One linear model for each product. Generalised cross-validation picks the penalty, so no agent is tuned."""

    def __init__(self, shares: Floats, product: Ints, target: Floats) -> None:
        slopes, intercepts = np.zeros((2, len(_PENALTIES), PRODUCTS, PRODUCTS))
        error, degrees_of_freedom = np.zeros((2, len(_PENALTIES)))
        for index in np.unique(product):
            x, y = shares[product == index], target[product == index]
            x_mean, y_mean = x.mean(axis=0), y.mean()
            x, y = x - x_mean, y - y_mean
            eigenvalues, eigenvectors = np.linalg.eigh(x.T @ x)
            projections = eigenvectors.T @ (x.T @ y)
            coefficients = projections / (eigenvalues + _PENALTIES[:, None])
            slopes[:, :, index] = coefficients @ eigenvectors.T
            intercepts[:, :, index] = (y_mean - slopes[:, :, index] @ x_mean)[:, None]
            error += y @ y - 2 * coefficients @ projections + coefficients**2 @ eigenvalues
            degrees_of_freedom += 1 + (eigenvalues / (eigenvalues + _PENALTIES[:, None])).sum(axis=1)
        best = np.argmin(error / np.maximum(len(target) - degrees_of_freedom, 1e-9) ** 2)
        self._compute_weights = (
            slopes[best] + intercepts[best]
        )  # shares sum to 1, so the intercept folds into the slopes

    def __call__(self, shares: Floats) -> Floats:
        return np.asarray(shares @ self._compute_weights)


class RegressionModels:
    """The three regressions that the trained agents share."""

    def __init__(self, log: Log) -> None:
        clicked = log.clicked > 0
        self.click = RidgeModel(log.shares, log.product, log.clicked)
        self.sales_after_click = RidgeModel(log.shares[clicked], log.product[clicked], log.sales[clicked])
        self.sales_without_click = RidgeModel(log.shares[~clicked], log.product[~clicked], log.sales[~clicked])

    def score_products(self, shares: Floats) -> dict[str, Floats]:
        click, after_click = np.maximum(self.click(shares), 0), self.sales_after_click(shares)
        return {
            "clicks": click,
            "last click": click * after_click,
            "discounted": click * (after_click - self.sales_without_click(shares)),
        }

    def attribute_sales(self, log: Log) -> dict[str, float]:
        """Return the logged sales that each attribution method credits to clicks."""
        clicked = np.flatnonzero(log.clicked)
        baseline = self.sales_without_click(log.shares[clicked])[np.arange(len(clicked)), log.product[clicked]]
        last_click = float(log.sales[clicked].sum())
        return {"last click": last_click, "discounted": last_click - float(baseline.sum())}


def choose_oracle_products(world: World, users: Users) -> Ints:
    """Return the product whose click adds most to each user's next sales, given the true ω and `world`."""
    rounds, count = users.shares.shape[:2]
    gains = [compute_extra_sales(world, users, np.full((1, count), product)) for product in range(PRODUCTS)]
    return np.tile(np.argmax(gains, axis=0), (rounds, 1))
