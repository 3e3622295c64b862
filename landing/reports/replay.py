"""Estimates from a campaign's logged visits what a fixed variant or another learner would have earned."""

from dataclasses import dataclass
from itertools import islice

from landing.campaigns.combinations import parse_combination
from landing.campaigns.models import Campaign
from landing.optimization.variants import VariantEntry, list_variants, parse_action
from landing.rewards import histograms
from landing.rewards.models import ConversionStep
from landing.rewards.segments import parse_segment
from learner import create_learner
from learner.replay import Replay, VisitLog, replay_action, replay_equal_split, replay_learner

CHUNK_SIZE = 50_000  # visits in memory at once
EQUAL_SPLIT = "equal_split"


@dataclass(frozen=True)
class ReplayResult(Replay):
    policy: str | None = None
    variant: str | None = None
    idea: int | None = None  # the baseline number
    combination: str = ""


def replay_campaign(campaign: Campaign, policy: str | None = None, variant: str | None = None) -> list[ReplayResult]:
    """With no `policy` or `variant`, replay all variants, an equal split and the campaign's learner."""
    entries = list_variants(campaign)
    if variant is not None:
        policies, entries = [], [_find_variant(entries, variant)]
    elif policy is not None:
        create_learner(policy, ["any"])  # Raises ValueError for an unknown id before the log is read.
        policies, entries = [policy], []
    else:
        policies = list(dict.fromkeys([EQUAL_SPLIT, campaign.learner]))

    log = load_visit_log(campaign)
    results = [
        ReplayResult(
            **vars(replay_action(log, action)),
            variant=entry.variant.key,
            idea=baseline.number,
            combination=parse_combination(action),
        )
        for entry in entries
        for baseline in entry.baselines
        for action in log.actions
        if parse_action(action) == parse_action(baseline.action)
    ]
    if variant is not None and not results:
        raise ValueError(f"No visitor was shown {variant!r}, so the log says nothing about it.")
    return results + [ReplayResult(**vars(_replay_policy(campaign, log, name)), policy=name) for name in policies]


def load_visit_log(campaign: Campaign) -> VisitLog:
    # Visits that are inserted during the read are excluded, because they may have a new action or segment.
    last_pk = campaign.visits.order_by("-pk").values_list("pk", flat=True).first()
    if last_pk is None:
        raise ValueError("The campaign has had no visitors, so there is nothing to replay.")
    visits = campaign.visits.filter(pk__lte=last_pk).exclude(stage=ConversionStep.HELD)
    distinct_values = zip(*visits.values_list("action", "segment").distinct(), strict=True)
    actions, segments = ({name: index for index, name in enumerate(sorted(set(names)))} for names in distinct_values)

    log, reward = (
        VisitLog(list(actions), [parse_segment(name) for name in segments]),
        histograms.get_reward_function(campaign),
    )
    rows = visits.values_list("at", "action", "segment", "probability", "stage", "bonus").iterator(CHUNK_SIZE)
    while chunk := list(islice(rows, CHUNK_SIZE)):
        at, action, segment, probability, stage, bonus = zip(*chunk, strict=True)
        indices = [actions[name] for name in action], [segments[name] for name in segment]
        log.add(at, *indices, probability, list(map(reward, stage, bonus, strict=False)))
    return log


def _find_variant(entries: list[VariantEntry], key: str) -> VariantEntry:
    by_key = {entry.variant.key: entry for entry in entries}
    if key not in by_key:
        raise ValueError(f"There is no variant {key!r}. The variants are: {', '.join(by_key) or 'none'}.")
    return by_key[key]


def _replay_policy(campaign: Campaign, log: VisitLog, policy: str) -> Replay:
    if policy == EQUAL_SPLIT:
        return replay_equal_split(log)
    return replay_learner(log, policy, **(campaign.learner_parameters if policy == campaign.learner else {}))
