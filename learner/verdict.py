"""What a campaign's histograms prove: aggregates in, frozen dataclasses out, the same answer for the same input."""

from learner.inference.conversion_rates import conversion_rates
from learner.inference.gain import gain_over_equal_split
from learner.inference.imbalance import imbalance
from learner.inference.verdict import Verdict, judge
from learner.stats.intervals import Interval

__all__ = ["Interval", "Verdict", "conversion_rates", "gain_over_equal_split", "imbalance", "judge"]
