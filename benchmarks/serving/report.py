"""The medians of the rounds, and the ratios against their targets."""

from statistics import median

from benchmarks.serving.load import Round

TARGETS = [
    ("leadgen page", "Sixpack /participate", 4),
    ("leadgen decide", "Sixpack /participate", 4),
    ("leadgen page", "wagtail-ab-testing", 15),
    ("leadgen page", "textbook Django", 4),
    ("leadgen page", "bare Django view", 0.8),
]


def format_speeds(rounds: dict[str, list[Round]]) -> str:
    lines = [
        "| | requests a second | slowest to fastest round | p99, ms | CPU a request, µs | all counted after, s |",
        "|---|---:|---:|---:|---:|---:|",
    ]
    for name, own in rounds.items():
        rates = [one.rate for one in own]
        waits = [one.catch_up for one in own if one.catch_up is not None]
        cells = [
            name,
            f"{median(rates):,.0f}",
            f"{min(rates):,.0f} to {max(rates):,.0f}",
            f"{1000 * median(one.p99 for one in own):.1f}",
            f"{1e6 * _get_median_cpu(own):,.0f}",
            f"{max(waits):.1f}" if waits else "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def format_ratios(rounds: dict[str, list[Round]]) -> str:
    """leadgen's time runs until its worker has counted the last visit, so a backlog gains it nothing."""
    lines = ["| | requests a second | target | | requests a CPU second |", "|---|---:|---:|---|---:|"]
    for ours, peer, target in TARGETS:
        if peer not in rounds:
            continue
        ratio = median(one.counted_rate for one in rounds[ours]) / median(one.rate for one in rounds[peer])
        verdict, by_cpu = (
            "met" if ratio >= target else "MISSED",
            _get_median_cpu(rounds[peer]) / _get_median_cpu(rounds[ours]),
        )
        lines.append(f"| {ours} against {peer} | {ratio:.2f}× | {target}× | {verdict} | {by_cpu:.2f}× |")
    return "\n".join(lines)


def _get_median_cpu(rounds: list[Round]) -> float:
    return median(one.cpu for one in rounds)
