"""Sets stages from leads' answers."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched

from landing.campaigns.models import Campaign
from landing.core import prepared
from landing.leads.models import Lead, Stage, StageChange, StageRule
from landing.leads.selectors import get_leads, list_lead_ids
from landing.leads.stages.services import StageUpdate, set_stages
from landing.pages.fields import CHOICE_SEPARATOR

Operator = StageRule.Operator

NUMERIC_OPERATORS = (Operator.OVER, Operator.AT_MOST)
VALUE_SEPARATOR = ";"
BATCH_SIZE = 2000  # leads in memory at once

# A separator before exactly three digits groups thousands, and any other is a decimal mark.
_NUMBER = re.compile(
    r"([1-9]\d{0,2}(?:[,.'’\s]\d{3})+(?!\d)|\d+)(?:[.,](\d+))?\s?(k|m|million|mio)?(?![a-z])", re.ASCII
)
_MULTIPLIERS = {None: 1, "k": 1e3, "m": 1e6, "million": 1e6, "mio": 1e6}
_OPEN_BELOW = re.compile(r"[<≤]|\b(under|less|fewer|up to|below|bis|unter|weniger|moins|jusqu|menos|hasta|meno|fino)\b")
_OPEN_ABOVE = re.compile(r"[>≥+]|\b(over|more|above|über|mehr|ab|plus|más|mais|oltre|più|meer)\b")


def parse_range(text: str) -> tuple[float, float] | None:
    """Return the bounds of an answer such as "75", "51–200", "1,000+" or "under $5k", or None if it has none."""
    text = _normalize_text(text)
    matches = _NUMBER.findall(text)
    numbers = [float(f"{re.sub(r'\D', '', whole)}.{fraction}0") for whole, fraction, _ in matches]
    multipliers = [_MULTIPLIERS[suffix or None] for *_, suffix in matches]
    if len(numbers) == 2:
        if multipliers[0] == 1 and numbers[0] < numbers[1]:  # "10–50k"
            multipliers[0] = multipliers[1]
        low, high = sorted(number * multiplier for number, multiplier in zip(numbers, multipliers, strict=True))
        return low, high
    if len(numbers) != 1:
        return None
    number = numbers[0] * multipliers[0] * (-1 if text.startswith("-") else 1)
    return -math.inf if _OPEN_BELOW.search(text) else number, math.inf if _OPEN_ABOVE.search(text) else number


def matches_rule(rule: StageRule, answers: Mapping[str, str | bool]) -> bool:
    """An empty answer matches no rule, and neither does a range that spans the rule's number."""
    answer = answers.get(rule.field, "")
    text = _normalize_text(answer if isinstance(answer, str) else "yes" if answer else "no")
    if not text:
        return False
    if rule.operator in NUMERIC_OPERATORS:
        bounds, threshold = parse_range(text), parse_range(rule.value)
        if not bounds or not threshold:
            return False
        is_at_most = bounds[1] <= threshold[0]
        return is_at_most if rule.operator == Operator.AT_MOST else not is_at_most and bounds[0] >= threshold[0]
    values = split_values(rule.value)
    if rule.operator == Operator.CONTAINS:
        return any(value in text for value in values)
    return values.isdisjoint(text.split(CHOICE_SEPARATOR)) == (rule.operator == Operator.IS_NOT)


def split_values(text: str) -> set[str]:
    return set(map(_normalize_text, text.split(VALUE_SEPARATOR))) - {""}


def apply_rules(lead: Lead) -> None:
    """Call it in the transaction that stored the lead's answers."""
    if rules := prepared.select_objects(StageRule, campaign=lead.campaign_id):
        update = _build_update(lead.pk, {**lead.answers, "email": lead.email}, rules)
        if (update.stage, lead.stage) != (Stage.NEW, Stage.NEW) and set_stages([update], StageChange.Source.RULE):
            lead.stage = update.stage


def reapply_rules(campaign: Campaign, progress: Callable[[int, int], None]) -> int:
    """Apply the current rules to all of the campaign's leads, and return the number of changes."""
    rules, ids, change_count = list(campaign.stage_rules.all()), list_lead_ids(campaign.leads.all()), 0
    for index, batch in enumerate(batched(ids, BATCH_SIZE, strict=False)):
        progress(index * BATCH_SIZE, len(ids))
        change_count += set_stages(_build_updates(batch, rules), StageChange.Source.RULE)
    return change_count


def _build_updates(ids: Iterable[int], rules: Sequence[StageRule]) -> list[StageUpdate]:
    updates = []
    for pk, email, answers, stage, at in get_leads(ids).values_list("pk", "email", "answers", "stage", "created_at"):
        # Dated like the lead, so that the rule does not look like a review that took months.
        if (update := _build_update(pk, answers | {"email": email}, rules)._replace(at=at)).stage != stage:
            updates.append(update)
    return updates


def _build_update(lead_id: int, answers: Mapping[str, str | bool], rules: Sequence[StageRule]) -> StageUpdate:
    rule = next((rule for rule in rules if matches_rule(rule, answers)), None)
    return StageUpdate(lead_id, rule.stage, detail=str(rule)) if rule else StageUpdate(lead_id, Stage.NEW)


def _normalize_text(text: str) -> str:
    return " ".join(text.casefold().replace("–", "-").split())
