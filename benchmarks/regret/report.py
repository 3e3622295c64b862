"""The benchmark's targets, tables and plot."""

from benchmarks.summary import format_header, format_mean, format_ratio, format_row, get_standard_error

BASELINES = ("upper bound", "Thompson", "GrowthBook", "classic", "GrowthBook eager", "MABWiser")
# The default learner's maximum regret, as a multiple of that of the first baseline, and of the next three.
UPPER_BOUND_TARGET = 1.1
TARGETS = {
    "steady_3": (0.9, 0.7, 0.7),
    **dict.fromkeys(("steady_4", "steady_8", "steady_rare"), (0.85, 0.5, 0.5)),
    **dict.fromkeys(("reshuffle", "segments_differ"), (0.5, 0.5, 0.5)),
    "segments_alike": (0.95, 0.5, 0.5),
    **dict.fromkeys(("swing", "swing_off_week", "late_variant", "late_conversions"), (0.85, 0.5, 0.5)),
}


def format_regret_row(scenario, regrets):
    worlds = len(next(iter(regrets.values())))
    return format_row(scenario, str(worlds), *map(format_mean, regrets.values()))


def format_ratio_table(results):
    baselines = [baseline for baseline in BASELINES if baseline in next(iter(results.values()))]
    lines = [format_header("scenario", *(f"× {baseline}" for baseline in baselines))]
    for scenario, regrets in results.items():
        targets = dict(zip(BASELINES, (UPPER_BOUND_TARGET, *TARGETS.get(scenario, ())), strict=False))
        cells = (format_ratio(regrets["default"], regrets[name], targets.get(name)) for name in baselines)
        lines.append(format_row(scenario, *cells))
    return "\n".join(lines)


def plot_regret(results, path):
    from matplotlib.figure import Figure

    rows = -(-len(results) // 3)
    figure = Figure(figsize=(12, 2.3 * rows + 0.5), layout="constrained")
    figure.suptitle("Conversions lost against always serving the best variant (mean ± standard error; less is better)")
    for number, (scenario, regrets) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, 3, number, title=scenario.replace("_", " "))
        bars = axes.barh(
            list(regrets),
            [values.mean() for values in regrets.values()],
            xerr=[get_standard_error(values) for values in regrets.values()],
            color=["#2563eb" if policy == "default" else "#cbd5e1" for policy in regrets],
        )
        axes.bar_label(bars, fmt="%.0f", padding=3)
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=100)
