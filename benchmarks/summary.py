"""Means and ratios with their standard errors, printed as Markdown tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

IMAGES = Path(__file__).parents[1] / "docs" / "img"
FINAL_SEED = 1_000_000  # tuning and the tests use seeds below this


def get_standard_error(samples: ArrayLike) -> np.ndarray:
    values = np.asarray(samples, dtype=float)
    return np.asarray(values.std(axis=0, ddof=1) / np.sqrt(len(values)))


def format_mean(samples: ArrayLike, style: str = ".1f") -> str:
    return f"{np.mean(np.asarray(samples)):{style}} ± {get_standard_error(samples):{style}}"


def get_ratio(numerator: np.ndarray, denominator: np.ndarray) -> tuple[float, float]:
    """Return the ratio of two paired means, and its standard error."""
    ratio = numerator.mean() / denominator.mean()
    return ratio, float(get_standard_error(numerator - ratio * denominator) / denominator.mean())


def format_ratio(numerator: np.ndarray, denominator: np.ndarray, maximum: float | None = None) -> str:
    ratio, error = get_ratio(numerator, denominator)
    target = f" ({maximum}{', **missed**' * bool(ratio > maximum)})" if maximum else ""
    return f"{ratio:.2f} ± {error:.2f}{target}"


def format_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def format_header(*names: str) -> str:
    return format_row(*names) + "\n" + format_row(*["---"] * len(names))


def format_ratio_target(
    name: str, numerator: np.ndarray, denominator: np.ndarray, limit: float, at_least: bool = False
) -> list[str]:
    """Return a table row that compares the ratio of two paired means with `limit`."""
    ratio, error = get_ratio(numerator, denominator)
    outcome = "met" if (ratio >= limit if at_least else ratio <= limit) else "MISSED"
    return [name, f"{ratio:.3f} ± {error:.3f}", f"{'≥' if at_least else '≤'} {limit}", outcome]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    print(format_header(*header))
    for row in rows:
        print(format_row(*row), flush=True)


def print_targets(rows: Iterable[Sequence[str]]) -> None:
    print_table("Targets", ["measure", "measured", "target", "outcome"], rows)
