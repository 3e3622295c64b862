"""Sample ratio mismatch: compare the visitor counts with their logged assignment probabilities.

While an action is live, the sum of 1/p over its visitors estimates the total visitor count. A deficit may be due to
a pause, so only a surplus raises the warning: other actions' visits were lost, or its own were counted twice.
"""

import numpy as np

from learner.histograms import Histograms
from learner.inference.cells import Cells, aggregate_cells
from learner.stats.arrays import Floats, safe_divide

Z_THRESHOLD = 4.5  # standard errors: strict enough for every action, every starting period and a look every hour


def imbalance(histograms: Histograms) -> str | None:
    """Return a warning if, since some period, an action has had more visitors than its probabilities allow."""
    cells = aggregate_cells(histograms)
    if not cells.count.any():
        return None
    scores = _compute_z_scores(cells)
    if scores.max() < Z_THRESHOLD:
        return None
    action = histograms.actions[scores.argmax()]
    return (
        f"{action} has a larger share of the visitors than its weight explains, so visits to another variant may be "
        "getting lost; check caches, redirects and bot filters before you trust these results."
    )


def _compute_z_scores(cells: Cells) -> Floats:
    """Return each action's largest surplus, in standard errors."""
    visitors = cells.count.sum(axis=2, keepdims=True)
    surplus = cells.inverse - visitors
    # The realised and the expected variance: each is too small in one of the tails, so the larger counts.
    variances = np.stack([cells.inverse_square - cells.inverse - surplus, cells.inverse_square - cells.inverse])

    # Cells with a small p are mostly noise, so a second test weights by p. A visitor with a small p lowers the
    # weight while raising the surplus, which is conservative. Empty cells use the last observed p.
    last_seen = np.maximum.accumulate(np.arange(len(visitors))[:, None, None] * (cells.count > 0))
    typical_probability = np.take_along_axis(safe_divide(cells.inverse, cells.inverse_square), last_seen, axis=0)
    typical_probability[typical_probability == 0] = 1 / typical_probability.shape[2]

    def get_max_score(weights: Floats | float) -> Floats:
        total = (weights * surplus).sum(axis=1)[::-1].cumsum(axis=0)
        variance = (weights**2 * variances).sum(axis=2)[:, ::-1].cumsum(axis=1).max(axis=0)
        return np.asarray((total / np.sqrt(variance + 1)).max(axis=0))

    return np.maximum(get_max_score(1.0), get_max_score(typical_probability))
