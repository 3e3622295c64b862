"""The verdict in one sentence."""

from collections.abc import Sequence

lazy from learner.inference.verdict import Verdict

NEGLIGIBLE_LIFT = 0.005  # would be printed as 0%


def describe_no_leader(live: Sequence[str], visitors: int, has_reward: bool, unit: str) -> str:
    if len(live) < 2:
        return f"{live[0]} is the only live variant, so there is nothing to compare." if live else "No variant is live."
    if not visitors:
        return "No visitors yet, so there is nothing to compare."
    counted = f"{visitors:,} visitor{'' if visitors == 1 else 's'}"
    if not has_reward:
        return f"No {unit} yet from {counted}, so no variant is ahead."
    return f"Too early to say: after {counted}, there is not enough to compare the live variants on {unit}."


def describe_ranking(verdict: Verdict, unbeaten: Sequence[str], unit: str) -> str:
    """`unbeaten` are the rivals that may still be as good as the leader."""
    leader, runner_up, lift = verdict.leader, verdict.runner_up, verdict.lift
    assert lift is not None and runner_up is not None
    opening = "" if verdict.since is None else "The ranking has changed: lately "
    if lift.value < NEGLIGIBLE_LIFT and runner_up in unbeaten:
        return f"{opening}{leader} and {runner_up} are level on {unit} per visitor, too close to call."
    lead, gap = f"{opening}{leader} is ahead of {runner_up}", ""
    if verdict.means[runner_up].value:
        lead += f" with {_format_percent(lift.value)} more {unit} per visitor"
        least = f"between {_format_percent(lift.low)} and" if lift.low >= NEGLIGIBLE_LIFT else "at most"
        gap = f" (the true gap is {least} {_format_percent(lift.high)})"
    else:
        lead += f", which has no {unit} yet"
    if verdict.settled:
        return f"{lead}, and that is settled{gap}."
    caveat = "that is not settled" if runner_up in unbeaten else f"{unbeaten[0]} could still be better"
    more, if_split = verdict.more_visitors, verdict.more_visitors_if_split
    if more is not None:
        faster = f", or {if_split:,} with an equal split" if if_split is not None and 2 * if_split <= more else ""
        return f"{lead}, but {caveat}: it needs roughly {more:,} more visitors{faster}."
    if if_split is not None:
        return f"{lead}, but {caveat}: it needs an equal split and roughly {if_split:,} more visitors."
    return f"{lead}, but the race is too close to call, and more traffic is unlikely to settle it."


def _format_percent(share: float) -> str:
    return f"{share:,.0%}" if share >= NEGLIGIBLE_LIFT else f"{share:.1%}"
