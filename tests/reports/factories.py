"""Traffic with known rates, written directly to a campaign's aggregates or visits."""

import time
from io import StringIO

import numpy as np
from django.core.management import call_command

from landing.reports.analysis_cache import update_analysis
from landing.reports.campaign_report import build_campaign_report
from landing.rewards import aggregates
from landing.rewards.bins import VISIT_FIELDS
from landing.rewards.models import Visit


def get_actions(campaign):
    return {variant.key: variant.revision.action for variant in campaign.variants.all()}


def complete_visit_row(row):
    """Extend (at, action, segment, stage, bonus, probability, delay) to VISIT_FIELDS[1:], for an untagged visit."""
    return (*row, dict.fromkeys(["submit", "download"][: row[3]], row[0]) or None, False, "", "", "")


def add_aggregate_rows(campaign, rows, copies=1):
    with aggregates.update_aggregates({campaign.pk}, urgent=True) as delta:
        delta.add_visits([(campaign.pk, *complete_visit_row(row)) for row in rows], copies)


def add_counts(campaign, key, visitors, leads=0, downloads=0, at=None, segment="desktop/direct", probability=0.5):
    stages = [2] * downloads + [1] * (leads - downloads) + [0] * (visitors - leads)
    action, at = get_actions(campaign)[key], at or time.time() - 7200
    add_aggregate_rows(
        campaign, [(at, action, segment, stage, 0.0, probability, 5.0 if stage else None) for stage in stages]
    )


def draw_visit_rows(campaign, rates, visitors, weights=None, hours=20, seed=0):
    """Visits over the last `hours`. `weights` gives the probabilities from the share of that time that has passed."""
    rng, actions = np.random.default_rng(seed), get_actions(campaign)
    names, true_rates = [actions[key] for key in rates], np.array(list(rates.values()))
    progress = np.linspace(0, 1, visitors)
    probabilities = np.array([weights(share) if weights else [1 / len(rates)] * len(rates) for share in progress])
    action_indices = (rng.random((visitors, 1)) > probabilities.cumsum(axis=1)[:, :-1]).sum(axis=1)
    stages = (rng.random(visitors) < true_rates[action_indices]).astype(int)
    times = time.time() - 60 - hours * 3600 * (1 - progress)
    return [
        (
            float(at),
            names[action_index],
            "desktop/direct",
            int(stage),
            0.0,
            float(probability[action_index]),
            5.0 if stage else None,
        )
        for at, action_index, stage, probability in zip(times, action_indices, stages, probabilities, strict=True)
    ]


def store_visit_rows(campaign, rows):
    """Store the visits themselves."""
    revision = campaign.variants.first().revision
    Visit.objects.bulk_create(
        Visit(
            campaign=campaign,
            revision=revision,
            visitor=f"v{number}",
            **dict(zip(VISIT_FIELDS[1:], complete_visit_row(row), strict=True)),
        )
        for number, row in enumerate(rows)
    )


def set_variant_status(campaign, key, status):
    variant = campaign.variants.get(key=key)
    variant.status = status
    variant.save()


def run_stats(*arguments):
    call_command("stats", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def analyze_campaign(campaign, now=None, **options):
    """Update the analysis as the worker would, and return the report."""
    campaign.refresh_from_db(fields=["cache_version"])
    update_analysis(campaign, now or time.time())
    return build_campaign_report(campaign, now=now, **options)
