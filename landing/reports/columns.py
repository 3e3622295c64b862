"""The metric columns of a report table. The dashboard, `stats`, the CSV export and the weekly mail share them."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from landing.core.formatting import format_count
from landing.leads.spreadsheets import format_csv_header, format_csv_rows
from landing.reports import formatting
from landing.reports.results import Metrics

MAX_REWARD_COLUMNS = 20


class Column(NamedTuple):
    name: str
    title: str
    get_value: Callable[[Metrics], float | None]  # for sorting and for the change
    format_value: Callable[[Metrics], str]
    direction: int = 1  # 1 if more is better, -1 if less is, 0 if neither


class Cell(NamedTuple):
    column: Column
    text: str
    interval: str = ""
    previous_text: str = ""
    change: str = ""
    trend: str = ""  # "better", "worse" or ""

    @property
    def has_previous(self) -> bool:
        return self.previous_text not in ("", formatting.UNKNOWN)


def _build_count_column(name: str, title: str, get_count: Callable[[Metrics], int]) -> Column:
    return Column(name, title, get_count, lambda row: f"{get_count(row):,}")


def _build_cost_column(name: str, title: str) -> Column:
    def format_cost(row: Metrics) -> str:
        cost = getattr(row, name)
        return formatting.UNKNOWN if cost is None else f"{Decimal(cost):,} {next(iter(row.spend_by_currency))}"

    return Column(name, title, lambda row: getattr(row, name) and float(getattr(row, name)), format_cost, direction=-1)


def _format_pipeline(row: Metrics) -> str:
    leads = format_count(row.open_leads, "lead")
    return f"{formatting.format_amounts(row.pipeline_by_currency)} ({leads})" if row.pipeline_by_currency else leads


VISITORS = _build_count_column("visitors", "Visitors", lambda row: row.visitors)
LEADS = _build_count_column("leads", "Leads", lambda row: row.leads)
RATE = Column(
    "ctr",
    "Conversion rate (CTR)",
    lambda row: row.ctr if row.visitors else None,
    lambda row: formatting.format_rate(row.ctr) if row.visitors else formatting.UNKNOWN,
)
DOWNLOADS = _build_count_column("downloads", "Downloads", lambda row: row.downloads)
QUALIFIED = _build_count_column("qualified", "Qualified", lambda row: row.qualified)
SALES = _build_count_column("sales", "Sales", lambda row: row.sales)
REVENUE = Column(
    "revenue", "Revenue", lambda row: float(row.revenue), lambda row: formatting.format_amounts(row.revenue_by_currency)
)
SPEND = Column(
    "spend",
    "Spend",
    lambda row: None if row.spend is None else float(row.spend),
    lambda row: formatting.format_amounts(row.spend_by_currency),
    direction=0,
)
COST_PER_LEAD = _build_cost_column("cost_per_lead", "Cost per lead")
COST_PER_QUALIFIED_LEAD = _build_cost_column("cost_per_qualified_lead", "Cost per qualified lead")
SPEND_COLUMNS = (SPEND, COST_PER_LEAD, COST_PER_QUALIFIED_LEAD)
PIPELINE = Column("open_leads", "Open pipeline", lambda row: row.open_leads, _format_pipeline, direction=0)


def select_columns(*totals: Metrics | None, has_sales_goal: bool = False, has_spend: bool = True) -> list[Column]:
    """Return the columns that have data in any of `totals`. With a sales goal, sales and revenue come first."""
    rows = [row for row in totals if row]
    columns = [VISITORS, LEADS, RATE]
    columns += [column for column in (DOWNLOADS, QUALIFIED) if any(map(column.get_value, rows))]
    if any(row.open_leads or row.pipeline_by_currency for row in rows):
        columns.append(PIPELINE)
    columns += map(_build_reward_column, sorted({kind for row in rows for kind in row.rewards})[:MAX_REWARD_COLUMNS])
    if has_sales_goal:
        columns = [SALES, REVENUE, *columns]
    elif any(row.sales for row in rows):
        columns += [SALES, REVENUE]
    if has_spend and any(row.spend_by_currency for row in rows):
        columns += [SPEND, COST_PER_LEAD, *[COST_PER_QUALIFIED_LEAD] * (QUALIFIED in columns)]
    return columns


def build_cells(columns: Sequence[Column], row: Metrics, previous: Metrics | None) -> list[Cell]:
    return [_build_cell(column, row, previous) for column in columns]


def format_csv(dimension: str, rows: Sequence[tuple[str, Metrics]]) -> str:
    """Return one line per key, with plain numbers. Each currency has a revenue or spend column of its own."""
    fields = ("visitors", "leads", "ctr", "ctr_low", "ctr_high", "downloads", "qualified", "open_leads", "sales")
    revenue_codes = sorted({code for _, row in rows for code in row.revenue_by_currency})
    spend_codes = sorted({code for _, row in rows for code in row.spend_by_currency})
    pipeline_codes = sorted({code for _, row in rows for code in row.pipeline_by_currency})
    has_qualified_cost = any(row.cost_per_qualified_lead for _, row in rows)
    kinds = sorted({kind for _, row in rows for kind in row.rewards})
    header = [
        dimension,
        *fields,
        *(f"revenue_{code}" for code in revenue_codes),
        *(f"spend_{code}" for code in spend_codes),
        *["cost_per_lead"] * bool(spend_codes),
        *["cost_per_qualified_lead"] * has_qualified_cost,
        *(f"pipeline_{code}" for code in pipeline_codes),
        *(f"reward_{kind}" for kind in kinds),
    ]
    lines = (
        [
            key,
            *(f"{getattr(row, field):.{6 if field.startswith('ctr') else 0}f}" for field in fields),
            *(row.revenue_by_currency.get(code, "0.00") for code in revenue_codes),
            *(row.spend_by_currency.get(code, "0.00") for code in spend_codes),
            *[row.cost_per_lead or ""] * bool(spend_codes),
            *[row.cost_per_qualified_lead or ""] * has_qualified_cost,
            *(row.pipeline_by_currency.get(code, "0.00") for code in pipeline_codes),
            *(str(row.rewards.get(kind, 0)) for kind in kinds),
        ]
        for key, row in rows
    )
    return format_csv_header(header) + format_csv_rows(list(zip(*lines, strict=True)))


def _build_reward_column(kind: str) -> Column:
    title = kind.replace("_", " ").capitalize()
    return _build_count_column(f"reward_{kind}", title, lambda row: row.rewards.get(kind, 0))


def _build_cell(column: Column, row: Metrics, previous: Metrics | None) -> Cell:
    text, interval = column.format_value(row), ""
    if column is RATE and row.visitors:
        interval = f"{formatting.format_rate(row.ctr_low)} to {formatting.format_rate(row.ctr_high)}"
    if previous is None:
        return Cell(column, text, interval)
    value, previous_value, change = column.get_value(row), column.get_value(previous), 0
    if value is not None and previous_value:
        change = round(100 * (value / previous_value - 1))
    trend = "" if not change * column.direction else "better" if change * column.direction > 0 else "worse"
    change_text = f"{formatting.format_signed(change)}%" if change else ""
    return Cell(column, text, interval, column.format_value(previous), change_text, trend)
