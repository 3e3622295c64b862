"""The breakdown table: sorting, paging and cells."""

from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from landing.reports import columns, dimensions
from landing.reports.results import BreakdownRow, CampaignReport

PAGE_SIZE = 31
DEFAULT_DIMENSION = "source"


def get_dimension_name(query: QueryDict) -> str:
    name = query.get("by", "")
    return name if name in dimensions.DIMENSIONS else DEFAULT_DIMENSION


def build_breakdown_table(report: CampaignReport, query: QueryDict) -> dict[str, Any]:
    """`query["sort"]` is "key" or a column name, with the prefix "-" for descending order."""
    dimension = dimensions.DIMENSIONS[report.by or DEFAULT_DIMENSION]
    selected = columns.select_columns(report.totals, report.previous, has_spend=dimension.spend_field is not None)
    by_name = {column.name: column for column in selected}
    sort = query.get("sort", "")
    if sort.removeprefix("-") not in ("key", *by_name):
        sort = "-key" if dimension is dimensions.DAY else "-visitors"
    rows = _sort_rows(list(report.breakdown or ()), by_name.get(sort.removeprefix("-")), sort.startswith("-"))
    page = Paginator(rows, PAGE_SIZE).get_page(query.get("page"))

    def build_heading(name: str, title: str, first_sort: str) -> dict[str, str]:
        orders = {name: "ascending", f"-{name}": "descending"}
        next_sort = next(other for other in orders if other != sort) if sort in orders else first_sort
        return {"title": title, "order": orders.get(sort, ""), "next_sort": next_sort}

    return {
        "tabs": [(name, item.title) for name, item in dimensions.DIMENSIONS.items()],
        "headings": [
            build_heading("key", dimension.title, "key"),
            *(build_heading(column.name, column.title, f"-{column.name}") for column in selected),
        ],
        "rows": [(row, columns.build_cells(selected, row, row.previous)) for row in page],
        "total_cells": columns.build_cells(selected, report.totals, report.previous),
        "page": page,
    }


def _sort_rows(rows: list[BreakdownRow], column: columns.Column | None, descending: bool) -> list[BreakdownRow]:
    """Rows with no value come last in both directions."""
    if column is None:
        return sorted(rows, key=lambda row: row.key, reverse=descending)
    sign = -1 if descending else 1
    return sorted(rows, key=lambda row: ((value := column.get_value(row)) is None, sign * (value or 0)))
