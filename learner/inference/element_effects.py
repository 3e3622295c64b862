"""The main effect of each option of a multivariate campaign."""

from dataclasses import dataclass

import numpy as np

from learner.inference.decision import Decision
from learner.stats.gaussian import get_argmax_probabilities
from learner.stats.intervals import Interval

NEGLIGIBLE_DIFFERENCE = 0.02  # between the log values of the best and the worst option
SMALL_DIFFERENCE = 0.1
CONFIDENCE = 0.95


@dataclass(frozen=True)
class OptionEffect:
    lift: Interval  # over the average of the element's options, with the other elements averaged out; 0.25 is 25% more
    chance_best: float  # among the element's options


@dataclass(frozen=True)
class ElementEffect:
    options: dict[str, OptionEffect]  # the live options, best first
    matters: bool | None  # True: its options differ. False: they are within 10% of each other. None: unknown so far.


def estimate_element_effects(decision: Decision) -> dict[str, ElementEffect]:
    """Return the effects of the elements that have two or more live options."""
    structure = decision.posterior.design.structure
    if not structure.options:
        return {}
    indicators = structure.indicators[: len(decision.actions), : len(structure.options)]
    # Least squares keeps the other elements' effects out of an option's when some combinations are not live.
    coefficients = np.linalg.pinv(indicators)
    columns: dict[str, dict[str, int]] = {}
    for index, (element, option) in enumerate(structure.options):
        if indicators[:, index].any():
            columns.setdefault(element, {})[option] = index

    effects = {}
    for element, indices in columns.items():
        if len(indices) > 1:
            rows = coefficients[list(indices.values())]
            log_lifts = decision.log_values.apply_matrix(rows - rows.mean(axis=0))
            samples, order = log_lifts.get_samples(), np.argsort(-log_lifts.mean, kind="stable").tolist()
            lifts, chances = log_lifts.get_exp_intervals(offset=-1), get_argmax_probabilities(samples).tolist()
            matters = None
            # Each pair of options is a chance of a false positive.
            pair_count = len(order) * (len(order) - 1) / 2
            difference = samples[order[0]] - samples[order[-1]]
            if (
                difference.mean() > NEGLIGIBLE_DIFFERENCE
                and (difference < 0).mean() < (1 - CONFIDENCE) / pair_count / 2
            ):
                matters = True
            elif (np.ptp(samples, axis=0) < SMALL_DIFFERENCE).mean() > CONFIDENCE:
                matters = False
            names = list(indices)
            effects[element] = ElementEffect({names[i]: OptionEffect(lifts[i], chances[i]) for i in order}, matters)
    return effects
