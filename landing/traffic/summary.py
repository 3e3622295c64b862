"""The results of a simulation, compared with its true rates."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from landing.campaigns.models import Campaign
from landing.traffic.runner import VariantResult


def summarize_results(campaign: Campaign, results: Sequence[VariantResult]) -> dict[str, Any]:
    visitors, leads = sum(result.visitors for result in results), sum(result.leads for result in results)
    best = max(result.true_ctr for result in results)
    extra = [result.true_sales.get("extra", 0.0) for result in results]
    caused = sum(result.visitors * rate for result, rate in zip(results, extra, strict=True))
    return {
        "campaign": campaign.slug,
        "goal": campaign.goal,
        "visitors": visitors,
        "leads": leads,
        "gained_over_equal_split": leads - visitors * fmean(result.true_ctr for result in results),
        "expected_loss": sum(result.visitors * (best - result.true_ctr) for result in results),
        "extra_sales_over_equal_split": caused - visitors * fmean(extra) if any(extra) else None,
        "variants": [
            vars(result) | {"ctr": result.leads / max(result.visitors, 1), "share": result.visitors / visitors}
            for result in results
        ],
    }


def format_summary(summary: dict[str, Any]) -> str:
    leads = (
        f"{summary['visitors']:,} visitors gave {summary['leads']:,} leads: "
        f"{_format_difference(summary['gained_over_equal_split'])} than an even split would give at the true rates. "
        "The results screen does not know those rates, so it shows an estimate of this gain."
    )
    if (sales := summary["extra_sales_over_equal_split"]) is None:
        return leads
    top_key = max(summary["variants"], key=lambda row: row["weight"])["key"]
    return (
        f"{leads} At the true rates, the pages shown cause {_format_difference(sales)} sales than an even split. "
        f"With the goal {summary['goal']}, the weight ends on {top_key}."
    )


def _format_difference(gained: float) -> str:
    return f"{abs(round(gained)):,} {'fewer' if round(gained) < 0 else 'more'}"
