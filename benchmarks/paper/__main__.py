"""Compare the agents of the paper's simulator, and plot the result."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.summary import (
    FINAL_SEED,
    IMAGES,
    format_mean,
    format_ratio_target,
    get_standard_error,
    print_table,
    print_targets,
)
from learner.simulation.paper.experiment import AGENTS, run_world
from learner.simulation.paper.world import BasketWorld, ProductWorld

SETTINGS = {"product": (ProductWorld, 0.2), "basket": (BasketWorld, 0.2), "product, κ = 0": (ProductWorld, 0.0)}
COLOURS = ("#9ca3af", "#60a5fa", "#f59e0b", "#059669", "#374151")


def measure_agents(setting: str, seeds: range) -> tuple[np.ndarray, np.ndarray]:
    """Worlds by agents' extra sales, and worlds by last-click and discounted credit."""
    world_class, kappa = SETTINGS[setting]
    results = [run_world(world_class(rng, kappa), rng) for rng in map(np.random.default_rng, seeds)]
    return np.array([[*result.extra_sales.values()] for result in results]), np.array(
        [[*result.credit.values()] for result in results]
    )


def plot_extra_sales(extra: dict[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    titles = {"product": "what sells anyway differs by product", "basket": "what sells anyway is the same for all"}
    for panel, (world, title) in zip(panels, titles.items(), strict=True):
        bars = panel.bar(
            AGENTS, extra[world].mean(axis=0), yerr=get_standard_error(extra[world]), color=COLOURS, capsize=3
        )
        panel.bar_label(bars, fmt="%.1f", padding=2)
        panel.set_title(f"{world.capitalize()} world: {title}", fontsize=11)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Extra sales per 1,000 users (± standard error)")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("--worlds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=FINAL_SEED, help="of the first world")
    parser.add_argument("--plot", type=Path, default=IMAGES / "paper.png")
    options = parser.parse_args()
    if options.worlds < 2 or options.seed < 0:
        parser.error("it takes at least 2 worlds, and a seed of 0 or more")

    extra, credit = {}, {}
    for setting in SETTINGS:
        extra[setting], credit[setting] = measure_agents(setting, range(options.seed, options.seed + options.worlds))
    print_table(
        f"Extra sales per 1,000 users, mean ± standard error of {options.worlds} worlds",
        ["world", *AGENTS],
        ([setting, *map(format_mean, values.T)] for setting, values in extra.items()),
    )
    print_table(
        "Sales per 1,000 logged users that are credited to clicks",
        ["world", "last click", "discounted", "truly caused"],
        (
            [setting, *map(format_mean, values.T), format_mean(extra[setting][:, 0])]
            for setting, values in credit.items()
        ),
    )
    earned = dict(zip(AGENTS, extra["product"].T, strict=True))
    last_click, discounted = credit["product, κ = 0"].T
    print_targets(
        [
            format_ratio_target(
                "discounted / last click", earned["discounted"], earned["last click"], 1.25, at_least=True
            ),
            format_ratio_target("discounted / clicks", earned["discounted"], earned["clicks"], 1.1, at_least=True),
            format_ratio_target(
                "κ = 0: size of discounted credit / last click's", np.abs(discounted), last_click, 0.05
            ),
        ]
    )
    plot_extra_sales(extra, options.plot)


if __name__ == "__main__":
    main()
