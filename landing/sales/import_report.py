"""What an import changed, or would change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from landing.core.formatting import format_count
from landing.sales import money
from landing.sales.parsers import SkippedRow
from landing.sales.records import DealData

MAX_LISTED_ROWS = 10


def sanitize_filename(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)[:255]


@dataclass
class ImportReport:
    """The totals of a file's deals as they are stored. It is kept, so it holds no personal data."""

    skipped: list[SkippedRow]
    notes: list[str]
    changes: Counter[str] = field(default_factory=Counter)
    revenue: Counter[str] = field(default_factory=Counter)  # units by currency
    sale_count: int = 0
    matched_count: int = 0
    not_won_count: int = 0
    zero_amount_count: int = 0
    kept_count: int = 0  # sales of a repeated file that were refunded or lost since
    refunded_count: int = 0  # sales outside the file that its refund rows changed
    replaced_count: int = 0  # sales that only an earlier mapping of the file had

    def add_deal(self, data: DealData, *, is_matched: bool) -> None:
        if data.is_won:
            self.sale_count += 1
            self.zero_amount_count += not data.units
            self.matched_count += is_matched
            self.revenue[data.currency] += data.units
        else:
            self.not_won_count += 1

    def to_json(self) -> dict[str, Any]:
        amounts = money.serialize_amounts(self.revenue)
        revenue = {"revenue": min(amounts.values(), default="0.00")}
        return {
            "sales": self.sale_count,
            **({"revenue_by_currency": amounts} if len(amounts) > 1 else revenue),
            "matched": self.matched_count,
            "unmatched": self.sale_count - self.matched_count,
            "skipped": self.not_won_count + len(self.skipped),
        }

    def format_lines(self) -> list[str]:
        revenue = f" worth {money.format_amounts(self.revenue)}" if self.revenue else ""
        matches = f"{self.matched_count:,} matched, {self.sale_count - self.matched_count:,} unmatched"
        created, corrected, unchanged = (self.changes[change] for change in ("created", "corrected", "unchanged"))
        lines = [
            f"{format_count(self.sale_count, 'won sale')}{revenue}: {matches}.",
            f"Deals: {created:,} new, {corrected:,} corrected, {unchanged:,} unchanged.",
        ]
        if self.not_won_count:
            lines.append(
                f"Not counted: {format_count(self.not_won_count, 'deal')} open, lost, failed or refunded in full."
            )
        return lines + self.format_notes()

    def format_notes(self) -> list[str]:
        templates = [
            (self.zero_amount_count, "won sale", "Counted as 0: {} with no amount."),
            (self.kept_count, "sale", "This file was imported before. Refunded or lost since, and kept so: {}."),
            (self.refunded_count, "sale", "Refunds were taken from {} that the file does not list."),
            (self.replaced_count, "deal", "No longer counted: {} from this file's earlier mapping."),
        ]
        lines = [template.format(format_count(count, noun)) for count, noun, template in templates if count]
        return lines + self.notes + format_skipped_rows(self.skipped)


def format_skipped_rows(skipped: Sequence[SkippedRow]) -> list[str]:
    lines = [f"Skipped line {row.line}: {row.reason}" for row in skipped[:MAX_LISTED_ROWS]]
    hidden_count = len(skipped) - MAX_LISTED_ROWS
    return lines + ([f"Skipped {format_count(hidden_count, 'more row')}."] if hidden_count > 0 else [])
