"""The pictures in docs/long-term-reward.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.sales.late import SALES_GOAL
from benchmarks.sales.three_winners import Campaign
from benchmarks.summary import get_standard_error
from learner.sales import sales_report
from learner.simulation.three_winners import PAGES, get_true_rates


def plot_three_winners(seed: int, path: Path) -> None:
    campaign = Campaign(np.random.default_rng(seed))
    funnel = campaign.build_funnel(campaign.last_day)
    report = sales_report(funnel).actions.values()
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    titles = {"leads": "Leads", "last_touch": "Last-touch sales", "extra": "Extra sales"}
    for panel, (measure, truth) in zip(figure.subplots(1, 3), get_true_rates().items(), strict=True):
        panel.bar(PAGES, 1000 * truth, color=np.where(truth == truth.max(), "#6ee7b7", "#e5e7eb"))
        if measure != "leads":
            intervals = [getattr(item, f"{measure}_sales") for item in report]
            value, low, high = 1000 * np.array([(item.value, item.low, item.high) for item in intervals]).T
            panel.errorbar(PAGES, value, [value - low, high - value], fmt="o", color="#111827", capsize=4)
        panel.set_title(f"{titles[measure]} per 1,000 visitors", fontsize=11)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Bars: the truth. Dots: estimates and 95% intervals from one run of 20,000 visitors.", fontsize=10)
    figure.savefig(path, dpi=130)


def plot_late_sales(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True)
    for panel, (family, policies) in zip(panels, curves.items(), strict=True):
        for policy, regrets in policies.items():
            colour = "#059669" if policy == SALES_GOAL else "#3b82f6" if policy.startswith("leads") else "#f59e0b"
            days, mean, error = np.arange(1, regrets.shape[1] + 1), regrets.mean(axis=0), get_standard_error(regrets)
            panel.plot(days, mean, "--" if "Thompson" in policy else "-", color=colour, label=policy)
            panel.fill_between(days, mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
        panel.set(title=family.capitalize(), xlabel="Day", ylim=(0, 200))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Sales lost (± standard error), cut off at 200")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=120)
