"""The input of the sales estimates: a campaign's visitors, leads and credited sales, as columns. Times are seconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from learner.stats.arrays import Floats, Ints, Mask

Goal = Literal["sales", "revenue"]


def validate_goal(goal: str) -> None:
    if goal not in get_args(Goal):
        raise ValueError(f"The goal must be sales or revenue, not {goal!r}.")


@dataclass(frozen=True)
class Cohorts:
    """One row for each action and period of arrival. A day is a good period for sales that take days or weeks.

    All actions share the same periods, and arrivals count as spread evenly over each. So the first period starts
    when the campaign did, and the current one ends now.
    """

    action: Ints  # index into `Funnel.actions`
    start: Floats  # Unix time
    end: Floats
    visitors: Floats
    leads: Floats
    known: Floats  # how many of those leads were known contacts already


@dataclass(frozen=True)
class Sales:
    """One row for each sale credited to a lead. A lead may have several."""

    action: Ints  # index into `Funnel.actions`
    lead: Ints  # any number that identifies the lead
    at: Floats  # Unix time of the lead
    delay: Floats  # from the lead to the sale; a negative one (a sale with only a date) counts as 0
    amount: Floats  # net of refunds; NaN when unknown or in another currency, which counts as an average deal
    known: Mask  # whether the lead was a known contact already


@dataclass(frozen=True)
class Baseline:
    """The purchase rate of known contacts with no page: `purchases` by `contacts` in an earlier attribution window.

    Count only contacts known before that window opened, to avoid selecting on the purchase.
    """

    purchases: float
    contacts: float

    def __post_init__(self) -> None:
        if not (self.contacts > 0 and self.purchases >= 0):
            raise ValueError("A baseline needs contacts, and purchases of 0 or more. With no history, pass None.")


@dataclass(frozen=True)
class Funnel:
    """One campaign's cohorts and sales.

    `window` is the attribution window. `as_of` is the Unix time up to which the sales feed is complete: leads are
    censored then and later sales are excluded, so a stale feed does not lower the close rates. With no `baseline`,
    extra sales equal last-touch sales.
    """

    actions: tuple[str, ...]
    cohorts: Cohorts
    sales: Sales
    window: float
    as_of: float
    baseline: Baseline | None = None

    def __post_init__(self) -> None:
        if not self.actions:
            raise ValueError("A funnel needs at least one action.")
        if not 0 < self.window < np.inf:
            raise ValueError(f"The attribution window must be a positive number of seconds, not {self.window}.")
        if not np.isfinite(self.as_of):
            raise ValueError(f"as_of must be a Unix time, not {self.as_of}.")
        if np.any(self.cohorts.end < self.cohorts.start):
            raise ValueError("A period ends before it starts.")

    @classmethod
    def from_rows(
        cls,
        actions: Sequence[str],
        cohorts: Iterable[tuple[str, float, float, float, float, float]],
        sales: Iterable[tuple[str, int, float, float, float | None, bool]],
        *,
        window: float,
        as_of: float,
        baseline: Baseline | None = None,
    ) -> Self:
        """Build a funnel from query results, leaving out rows of other actions.

        A cohort is (action, start, end, visitors, leads, known leads).
        A sale is (action, lead id, time of the lead, delay, amount or None, known contact).
        """
        index = {action: position for position, action in enumerate(actions)}

        def build_columns(rows: Iterable[tuple[object, ...]]) -> Floats:
            kept = [(index[str(row[0])], *row[1:]) for row in rows if row[0] in index]
            return np.ascontiguousarray(np.array(kept, dtype=np.float64).reshape(-1, 6).T)

        cohort_action, *counts = build_columns(cohorts)
        action, lead, at, delay, amount, known = build_columns(sales)
        return cls(
            tuple(actions),
            Cohorts(cohort_action.astype(np.int64), *counts),
            Sales(action.astype(np.int64), lead.astype(np.int64), at, delay, amount, known.astype(bool)),
            window,
            as_of,
            baseline,
        )

    def sum_by_action(self, action: Ints, values: Floats | Mask) -> Floats:
        """Sum `values` by their action."""
        return np.bincount(action, values, len(self.actions)).astype(np.float64)
