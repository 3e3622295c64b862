"""The table of results."""

import json
from pathlib import Path

MAX_COST_RATIO = 1.25  # how much more a row may cost than at the usual size, as room for noise


class Report:
    """`usual` is a file in which a run of the usual size left its costs per row."""

    def __init__(self, usual: Path | None) -> None:
        self.missed: list[str] = []
        self.costs: dict[str, float] = {}
        self._usual = json.loads(usual.read_text()) if usual and usual.exists() else {}
        print("| measurement | result | target | | details |\n|---|---|---|---|---|")

    def add_row(self, name: str, measured: str, target: str = "", met: bool = True, details: str = "") -> None:
        if not met:
            self.missed.append(name)
        print(f"| {name} | {measured} | {target} | {target and ('met' if met else 'MISSED')} | {details} |", flush=True)

    def add_duration(self, name: str, seconds: float, limit: float, details: str = "") -> None:
        self.add_row(name, format_duration(seconds), f"under {format_duration(limit)}", seconds < limit, details)

    def add_growth(self, name: str, wall: float, cpu_seconds: float, rows: int) -> None:
        cost = self.costs[name] = cpu_seconds / rows
        details = f"{rows:,} rows, {cost * 1e6:,.1f} µs of CPU time each"
        if usual := self._usual.get(name):
            details += f": {cost / usual:.2f} times the usual size's"
            self.add_row(
                name, format_duration(wall), "grows no faster than its input", cost <= MAX_COST_RATIO * usual, details
            )
        else:
            self.add_row(name, format_duration(wall), details=details)


def format_duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
