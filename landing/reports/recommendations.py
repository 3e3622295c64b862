"""The recommendation and the verdict, as sentences for marketers."""

import math

from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.optimization.variants import VariantEntry, list_live_pages
from landing.reports import formatting
from landing.reports.analysis_cache import Analysis, Comparison
from landing.reports.results import Recommendation, RecommendationStatus, VerdictFigures

DAYS_PER_MONTH = 30
MAX_SHOWN_DAYS = 365
MAX_NAMED_SEGMENTS = 3
MAX_COMPARED_PAGES = 4
MIN_SHOWN_LIFT = 0.005  # A smaller one would be printed as 0%.


class RecommendationBuilder:
    def __init__(
        self, campaign: Campaign, entries: list[VariantEntry], analysis: Analysis, visitors: int, currency: str
    ) -> None:
        """`visitors` is the campaign's total for all time, and `currency` that of its revenue."""
        self._campaign, self._analysis, self._visitors, self._currency = campaign, analysis, visitors, currency
        self._live_pages = list_live_pages(entries)
        self._ending = describe_ending(campaign, entries)

    def build_recommendation(self) -> Recommendation:
        comparison = self._analysis.comparison
        if comparison is None:
            return self._build_without_comparison()
        status: RecommendationStatus = "collecting"
        more_visitors = more_days = None
        if self._ending:
            status, sentence = "ended", self._describe_past_result(comparison)
        elif not comparison.is_on_goal:
            reason = (
                "No sale has been credited yet"
                if self._campaign.has_sales_goal
                else "There are not both qualified and disqualified leads yet"
            )
            sentence = (
                f"{reason}, so there is no recommendation on {self._campaign.get_goal_display().lower()}. "
                f"So far {self._describe_lead(comparison, 'is')}."
            )
        elif comparison.status == "collecting":
            more_visitors, daily_visitors = comparison.more_visitors, self._analysis.daily_visitors
            more_days = math.ceil(more_visitors / daily_visitors) if more_visitors and daily_visitors else None
            sentence = (
                f"{_describe_wait(more_visitors, more_days)} "
                f"So far {self._describe_lead(comparison, 'is')}, but that can still change."
            )
        elif comparison.status == "equivalent" or (lift := _format_lift(comparison)) is None:
            status, sentence = "equivalent", self._describe_equivalence(comparison)
        else:
            status = "ready"
            sentence = (
                f"Promote {comparison.leader.name}. "
                f"It {'gets' if comparison.is_settled else 'probably gets'} {lift} than "
                f"{comparison.runner_up.name}. Allowing for the chance that this is wrong, "
                f"expect to lose {self._format_loss(comparison)}."
            )
        return Recommendation(
            sentence=sentence if self._ending else sentence + self._describe_segment_winners(comparison),
            status=status,
            variant=comparison.leader.variant,
            combination=comparison.leader.combination,
            is_ready=comparison.is_on_goal and comparison.status != "collecting",
            expected_loss=comparison.expected_loss if comparison.is_on_goal else None,
            more_visitors=more_visitors,
            more_days=more_days,
            unit=comparison.unit,
            segment_winners=comparison.segment_winners,
            compared=comparison.pages[:MAX_COMPARED_PAGES],
        )

    def build_verdict(self, recommendation: Recommendation) -> VerdictFigures:
        """Return the stricter statement: whether the leader's advantage is statistically significant."""
        comparison = self._analysis.comparison
        if comparison is None:
            return VerdictFigures(recommendation.sentence, recommendation.variant)
        if not comparison.is_on_goal:
            return VerdictFigures(recommendation.sentence)
        proof = "settled" if comparison.is_settled else "not settled"
        return VerdictFigures(
            sentence=recommendation.sentence
            if self._ending
            else f"{self._describe_lead(comparison, 'is')}; this is {proof}.",
            leader=comparison.leader.variant,
            runner_up=comparison.runner_up.variant,
            settled=comparison.is_settled,
            lift=comparison.lift,
            more_visitors=recommendation.more_visitors,
        )

    def _build_without_comparison(self) -> Recommendation:
        if self._campaign.status == Campaign.Status.DRAFT:
            return Recommendation("No visitors yet. Publish the campaign to start the test.", "collecting")
        if self._visitors and not self._analysis.is_current:
            return Recommendation("The recommendation is being updated. It will appear in a moment.", "updating")
        if len(self._live_pages) == 1 and self._campaign.status == Campaign.Status.LIVE:
            sentence = f"{self._ending}, and there is nothing to compare it with. Add or resume a variant to test it."
            return Recommendation(sentence, "single", self._live_pages[0].variant_key)
        if self._ending:
            return Recommendation(f"{self._ending}, with too few results to compare the variants.", "ended")
        if not self._visitors:
            return Recommendation("No visitors yet. Send some to the page to start the test.", "collecting")
        missing = "sales" if self._analysis.sales and self._campaign.has_sales_goal else "leads"
        return Recommendation(
            f"There are too few {missing} to compare the variants. Keep sending visitors.", "collecting"
        )

    def _describe_lead(self, comparison: Comparison, verb: str) -> str:
        leader, runner_up = comparison.leader.name, comparison.runner_up.name
        if lift := _format_lift(comparison):
            return f"{leader} {verb} ahead of {runner_up}, with {lift} per visitor"
        return f"{leader} {verb} level with {runner_up} on {comparison.unit}"

    def _describe_past_result(self, comparison: Comparison) -> str:
        proof = "and that is settled" if comparison.is_settled else "but that was not settled"
        return f"{self._ending}. While the variants competed, {self._describe_lead(comparison, 'was')}, {proof}."

    def _describe_equivalence(self, comparison: Comparison) -> str:
        leader = comparison.leader.name
        return (
            f"{leader} and {comparison.runner_up.name} are as good as each other; keep either. "
            f"With {leader}, expect to lose {self._format_loss(comparison)}."
        )

    def _describe_segment_winners(self, comparison: Comparison) -> str:
        exceptions = [winner for winner in comparison.segment_winners if winner.name != comparison.leader.name]
        if not exceptions:
            return ""
        phrases = [
            f"{winner.name} does better with {formatting.format_segment(winner.segment)}"
            for winner in exceptions[:MAX_NAMED_SEGMENTS]
        ]
        advice = " Leave the variants live to give each segment its best one." * (
            self._campaign.learner == "interval_estimate"
        )
        return f" Segments have different winners: {'; '.join(phrases)}.{advice}"

    def _format_loss(self, comparison: Comparison) -> str:
        monthly_visitors = DAYS_PER_MONTH * self._analysis.daily_visitors
        if not monthly_visitors or comparison.unit == "value":
            return f"under {max(math.ceil(1000 * comparison.expected_loss), 1) / 1000:.1%} of its {comparison.unit}"
        loss = comparison.expected_loss * comparison.leader.comparable_rate.value * monthly_visitors
        if comparison.unit == "revenue":
            amount = "under 1" if loss < 1 else f"about {formatting.format_approximate(loss)}"
            return f"{amount} {self._currency} a month"
        noun = {"sales": "sale", "downloads": "download", "qualified leads": "qualified lead"}.get(
            comparison.unit, "lead"
        )
        return f"under one {noun} a month" if loss < 1 else f"about {format_count(round(loss), noun)} a month"


def describe_ending(campaign: Campaign, entries: list[VariantEntry]) -> str | None:
    """Return why the variants no longer compete, or None if they do."""
    live = list_live_pages(entries)
    if campaign.status == Campaign.Status.ARCHIVED:
        return "The campaign has ended"
    if len(live) == 1:
        return f"{live[0].label} gets all the traffic"
    return None if live else "No variant is live"


def _format_lift(comparison: Comparison) -> str | None:
    """Return the leader's advantage, computed from the two rates that the report shows, or None if it has none."""
    rate, other_rate = (page.comparable_rate.value for page in (comparison.leader, comparison.runner_up))
    if rate <= max(other_rate, 0) * (1 + MIN_SHOWN_LIFT):
        return None
    unit = f"estimated extra {comparison.unit}" if comparison.unit in ("sales", "revenue") else comparison.unit
    if other_rate <= 0:
        return f"more {unit}"
    return f"about {rate / other_rate - 1:,.0%} more {unit}"


def _describe_wait(more_visitors: int | None, more_days: int | None) -> str:
    if not more_visitors:
        return "It is too early to pick a variant."
    if more_days is None or more_days > MAX_SHOWN_DAYS:
        return f"About {formatting.format_approximate(max(more_visitors, 10))} more visitors are needed."
    return f"About {format_count(more_days, 'more day')} at your traffic."
