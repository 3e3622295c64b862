"""The distribution of the delay from lead to sale, estimated from right-censored data.

Sales of action a in age bin j are Poisson with mean exposure[a, j] × rate[a] × mass[j] plus the baseline sales. Rates
and masses are fitted jointly, because adaptive allocation makes some actions' leads younger than others'.
"""

from dataclasses import dataclass

import numpy as np

from learner.stats.arrays import Floats, safe_divide

BIN_COUNT = 16
# Each bin ends √2 times later than the one before, and the last ends at the horizon.
BIN_EDGES = np.concatenate([[0.0], np.sqrt(2.0) ** np.arange(1 - BIN_COUNT, 1)])

_STEP_SD = 0.5  # prior sd of the difference between adjacent log masses
_FIRST_STEP_SD = 3.0  # wider, since the first bin also holds immediate sales
_RATE_SD = 1.0  # prior sd of an action's log rate around the campaign's


@dataclass(frozen=True)
class DelayCurve:
    mass: Floats  # each bin's share of the sales that come within the horizon
    covariance: Floats  # of the logs of the masses, up to a common shift

    @property
    def median(self) -> float:
        """As a share of the horizon."""
        return float(np.interp(0.5, np.concatenate([[0], self.mass.cumsum()]), BIN_EDGES))

    def get_log_covariance(self, exposure: Floats) -> Floats:
        """Return the covariance of log(`exposure @ mass`), for `exposure` of the shape (row, bin)."""
        weighted = exposure * self.mass
        total = weighted.sum(axis=1, keepdims=True)
        jacobian = safe_divide(weighted - total * self.mass, total)
        return np.asarray(jacobian @ self.covariance @ jacobian.T)


def get_bin_exposure(youngest: Floats, oldest: Floats, edges: Floats) -> Floats:
    """Return the mean elapsed fraction of each age bin, for cohorts with ages uniform from `youngest` to `oldest`."""
    span = np.maximum(oldest - youngest, edges[-1] * 1e-9)[:, None]
    past_edge = np.clip(oldest[:, None] - edges, 0, None)
    overlap = np.minimum(past_edge, span)
    mean_past_edge = overlap * (past_edge - overlap / 2) / span
    return np.asarray(np.clip(-np.diff(mean_past_edge, axis=1) / np.diff(edges), 0, 1))


def fit_delay(sales: Floats, exposure: Floats, baseline_sales: Floats) -> DelayCurve:
    """Fit the curve to (action, bin) tables by Fisher scoring, under a smoothness prior."""
    action_count = len(sales)
    steps = np.diff(np.eye(BIN_COUNT), axis=0) / np.array([_FIRST_STEP_SD] + [_STEP_SD] * (BIN_COUNT - 2))[:, None]
    prior = np.zeros((BIN_COUNT + action_count, BIN_COUNT + action_count))
    prior[:BIN_COUNT, :BIN_COUNT] = steps.T @ steps
    prior[BIN_COUNT:, BIN_COUNT:] = np.eye(action_count) / _RATE_SD**2
    log_parameters = np.zeros(BIN_COUNT + action_count)
    if not (sales * exposure).any():
        return DelayCurve(np.full(BIN_COUNT, 1 / BIN_COUNT), np.asarray(np.linalg.pinv(prior[:BIN_COUNT, :BIN_COUNT])))

    # One pseudo-sale keeps the level finite when the baseline explains every observed sale.
    sales = sales + exposure / exposure.sum()
    log_parameters[:BIN_COUNT] = np.log(
        (sales.sum(axis=0) + 0.5) / (exposure.sum(axis=0) + 0.5 * exposure.sum() / sales.sum())
    )
    for _ in range(30):
        prior[:BIN_COUNT, :BIN_COUNT] = steps.T * _get_student_weights(steps @ log_parameters[:BIN_COUNT]) @ steps
        caused = exposure * np.exp(log_parameters[BIN_COUNT:, None] + log_parameters[:BIN_COUNT])
        share = caused / np.maximum(caused + baseline_sales, 1e-300)
        residual, weight = share * sales - caused, share * caused + exposure / exposure.sum()
        information = prior + np.diag(np.concatenate([weight.sum(axis=0), weight.sum(axis=1)]))
        information[BIN_COUNT:, :BIN_COUNT] += weight
        information[:BIN_COUNT, BIN_COUNT:] += weight.T
        gradient = np.concatenate([residual.sum(axis=0), residual.sum(axis=1)]) - prior @ log_parameters
        step = np.linalg.solve(information, gradient)
        max_step = np.abs(step).max()
        log_parameters += step / max(max_step, 1.0)
        if max_step < 0.01:
            break
    mass = np.exp(log_parameters[:BIN_COUNT])
    return DelayCurve(mass / mass.sum(), np.linalg.inv(information)[:BIN_COUNT, :BIN_COUNT])


def _get_student_weights(steps: Floats) -> Floats:
    """Return the weights of a Student's t prior on `steps`, which permits jumps such as the end of a free trial."""
    return 4 / (3 + steps**2)
