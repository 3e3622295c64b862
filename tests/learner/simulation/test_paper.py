import numpy as np
import pytest

from learner.simulation.paper.agents import RidgeModel
from learner.simulation.paper.experiment import run_world
from learner.simulation.paper.timeline import Users, compute_extra_sales, log_random_recommendations
from learner.simulation.paper.world import BasketWorld, ProductWorld


def test_discounting_earns_most_of_the_trained_agents_in_the_product_world():
    results = [run_world(ProductWorld(rng), rng, 60_000, 1_000) for rng in map(np.random.default_rng, range(8))]
    total = {agent: sum(result.extra_sales[agent] for result in results) for agent in results[0].extra_sales}
    assert total["oracle"] > total["discounted"] > 1.25 * total["last click"] > total["random"]
    assert total["discounted"] > total["clicks"]


def test_when_clicks_change_nothing_only_last_click_claims_credit():
    rng = np.random.default_rng(0)
    result = run_world(ProductWorld(rng, kappa=0), rng, test_users=100)
    assert list(result.extra_sales.values()) == pytest.approx([0] * 5, abs=1e-9)
    assert abs(result.credit["discounted"]) < 0.05 * result.credit["last click"]


@pytest.mark.parametrize("kind", [ProductWorld, BasketWorld])
def test_exact_extra_sales_agree_with_sampled_timelines(kind):
    moved, unmoved = (kind(np.random.default_rng(0), kappa) for kappa in (0.5, 0))
    users = Users(moved, 30_000, 3, np.random.default_rng(1))
    users.click_probabilities[:] = 0.4
    log, control = (log_random_recommendations(world, users, np.random.default_rng(2)) for world in (moved, unmoved))
    exact = compute_extra_sales(moved, users, log.product.reshape(3, -1)).sum()
    assert log.sales.sum() - control.sales.sum() == pytest.approx(exact, rel=0.08)


def test_ridge_recovers_each_products_own_line():
    rng = np.random.default_rng(0)
    shares, product, truth = rng.dirichlet(np.ones(10), 20_000), rng.integers(10, size=20_000), rng.random((10, 10))
    model = RidgeModel(shares, product, (shares @ truth)[np.arange(20_000), product])
    assert model(shares) == pytest.approx(shares @ truth, abs=0.01)
