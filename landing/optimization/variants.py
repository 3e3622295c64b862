"""A campaign's variants, their baselines, and the mapping between actions and variants."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from landing.campaigns import combinations
from landing.campaigns.models import Campaign, Revision, Variant
from landing.campaigns.models.variant import build_action_name


class Baseline(NamedTuple):
    """Consecutive revisions of a variant whose results are counted together."""

    action: str
    number: int  # of its first revision
    headline: str
    revision_id: int  # of its last revision


class Page(NamedTuple):
    """One action of a current baseline: an ordinary variant, or one combination of a variant with elements."""

    action: str
    label: str  # unique in the campaign
    variant_key: str
    combination: str | None  # None for an ordinary variant
    options: dict[str, str]  # option keys by qualified element name

    @property
    def key(self) -> str:
        return f"{self.variant_key}.{self.combination}" if self.combination else self.variant_key


@dataclass(frozen=True)
class VariantEntry:
    variant: Variant
    label: str  # unique in the campaign: the name, with the key if another variant has the same name
    baselines: tuple[Baseline, ...]  # newest first

    @property
    def action(self) -> str:
        """The action of the current baseline. A variant with no revision gets one that no visit has."""
        return self.baselines[0].action if self.baselines else build_action_name(self.variant.pk, 0)

    @property
    def is_live(self) -> bool:
        return bool(self.baselines) and self.variant.status == Variant.Status.LIVE

    @cached_property
    def elements(self) -> dict[str, combinations.Element]:
        """By qualified name, which includes the variant's key because two variants may have the same element."""
        elements = combinations.get_elements(self.variant.revision) if self.variant.revision else []
        return {f"{self.variant.key}:{element.id}": element for element in elements}

    @cached_property
    def pages(self) -> list[Page]:
        """The pages that the variant serves while it is live."""
        revision = self.variant.revision
        return list(map(self.build_page, combinations.list_live_combinations(revision) if revision else []))

    def build_page(self, combination: str) -> Page:
        if not self.elements or not (revision := self.variant.revision):
            return Page(self.action, self.label, self.variant.key, None, {})
        option_keys = combinations.decode_combination(revision, combination)
        options = {name: option_keys[element.id] for name, element in self.elements.items()}
        description = ", ".join(f"{self.elements[name].label} {key.upper()}" for name, key in options.items())
        action = build_action_name(self.variant.pk, revision.baseline_number, combination)
        return Page(action, f"{self.label} ({description})", self.variant.key, combination, options)


def parse_action(action: str) -> tuple[int, int]:
    """Return the variant id and the baseline number."""
    variant_id, baseline_number, *_ = action.split(".")
    return int(variant_id), int(baseline_number)


def list_variants(campaign: Campaign) -> list[VariantEntry]:
    variant_fields = ("campaign", "key", "name", "status")
    revision_fields = ("revision__variant", "revision__baseline_number", "revision__elements")
    variants = list(campaign.variants.select_related("revision").only(*variant_fields, *revision_fields))
    baselines: dict[int, dict[int, Baseline]] = {variant.pk: {} for variant in variants}
    revisions = Revision.objects.filter(variant__in=variants).order_by("-number")
    for variant_id, number, headline, pk in revisions.values_list("variant", "baseline_number", "headline", "pk"):
        baselines[variant_id].setdefault(number, Baseline(build_action_name(variant_id, number), number, headline, pk))
    name_counts = Counter(variant.name for variant in variants)
    return [
        VariantEntry(
            variant,
            variant.name if variant.name and name_counts[variant.name] == 1 else f"{variant.name} ({variant.key})",
            tuple(baselines[variant.pk].values()),
        )
        for variant in variants
    ]


def get_action_labels(entries: list[VariantEntry]) -> dict[str, str]:
    labels = {
        baseline.action: f"{entry.label} (from revision {baseline.number})"
        for entry in entries
        for baseline in entry.baselines
    }
    return labels | {page.action: page.label for entry in entries for page in entry.pages}


def list_live_pages(entries: list[VariantEntry]) -> list[Page]:
    return [page for entry in entries if entry.is_live for page in entry.pages]


def find_pages(entries: list[VariantEntry], actions: Iterable[str]) -> list[Page]:
    """Return the pages of those `actions` that belong to a current baseline, whether they are live or not."""
    by_baseline = {parse_action(entry.action): entry for entry in entries}
    return [
        entry.build_page(combinations.parse_combination(action))
        for action in sorted(actions)
        if (entry := by_baseline.get(parse_action(action)))
    ]
