"""Who the simulated visitors are, and what each would do on each variant."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from landing.traffic.client import SimulationError

DEFAULT_RATES = (0.04, 0.12)  # of the first variant and the last; those between are spaced evenly
DEFAULT_VISITORS_PER_DAY = 1000  # visitors in a simulated day, by default
DOWNLOAD_RATE = 0.8
MOBILE_SHARE = 0.4
SOURCES = ("direct", "search", "ads", "linkedin")


@dataclass
class Population:
    """The seed fixes every visitor beforehand. Which variant they get is up to the site."""

    rates: dict[str, float]  # the true conversion rate, by variant key
    submits: NDArray[np.bool_]  # visitors by variants
    rng: np.random.Generator
    per_day: float = DEFAULT_VISITORS_PER_DAY

    def __post_init__(self) -> None:
        size = len(self.submits)
        self.devices = np.where(self.rng.random(size) < MOBILE_SHARE, "mobile", "desktop")
        self.sources = self.rng.choice(SOURCES, size)
        self.downloads = self.rng.random(size) < DOWNLOAD_RATE
        self.delays = self.rng.uniform(15, 90, size)  # seconds on the page before a submit
        self._run = secrets.token_hex(4)  # A second run with the same seed brings other people.

    def get_email(self, visitor: int) -> str:
        return f"simulated-{self._run}-{visitor}@example.com"

    def record_visit(self, visitor: int, variant: int, at: float) -> None:
        """Called for each visitor who has been to the page."""

    def start_simulation(self, now: float) -> None:
        """Called before the first batch, with the simulated time."""

    def finish_batch(self, now: float, is_last: bool) -> None:
        """Called after each batch."""

    def get_true_sales(self, variant: int) -> dict[str, float]:
        """Per visitor, by measure."""
        return {}


def build_steady_population(keys: Sequence[str], rates: Sequence[str], visitors: int, seed: int | None) -> Population:
    rng = np.random.default_rng(seed)
    true_rates = parse_rates(keys, rates)
    return Population(true_rates, rng.random((visitors, 1)) < list(true_rates.values()), rng)


def parse_rates(keys: Sequence[str], rates: Sequence[str]) -> dict[str, float]:
    """One rate for each variant in order, or KEY=RATE for some. A rate is written 0.08 or 8%."""
    true_rates = dict(zip(keys, np.linspace(*DEFAULT_RATES, len(keys)).round(6).tolist(), strict=True))
    if not all("=" in rate for rate in rates):
        if len(rates) != len(keys) or any("=" in rate for rate in rates):
            raise SimulationError(f"Give one rate for each of {', '.join(keys)}, or write each as KEY=RATE.")
        rates = [f"{key}={rate}" for key, rate in zip(keys, rates, strict=True)]
    for key, _, text in (rate.partition("=") for rate in rates):
        if key not in true_rates:
            raise SimulationError(f"There is no live variant {key!r}. The live ones are: {', '.join(keys)}.")
        try:
            true_rates[key] = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            true_rates[key] = -1
        if not 0 <= true_rates[key] <= 1:
            raise SimulationError(f"{text!r} is no rate. Write it as 0.08 or as 8%.")
    return true_rates
