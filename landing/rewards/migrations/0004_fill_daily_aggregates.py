"""Derive the new visit columns and the daily aggregates from the stored visits and rewards."""

import json
from collections import Counter
from datetime import datetime
from itertools import batched, groupby
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations

MARK_RETURNS = """
UPDATE rewards_visit SET is_return = TRUE WHERE EXISTS (
    SELECT 1 FROM rewards_visit AS earlier
    WHERE earlier.visitor = rewards_visit.visitor AND earlier.campaign_id + 0 = rewards_visit.campaign_id
        AND earlier.id < rewards_visit.id
)
"""


def fill_reward_times(apps: Any, schema_editor: Any) -> None:
    rewards = apps.get_model("rewards", "Reward").objects.filter(active=True).order_by("visitor", "action")
    rows = []
    for key, group in groupby(rewards.values_list("visitor", "action", "kind", "at").iterator(), itemgetter(0, 1)):
        times = {kind: at for _, _, kind, at in group}
        if "submit" not in times:
            times.pop("download", None)
        if times:
            rows.append((json.dumps(times), *key))
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE rewards_visit SET reward_times = %s WHERE visitor = %s AND action = %s", rows)


def fill_daily_aggregates(apps: Any, schema_editor: Any) -> None:
    model = apps.get_model("rewards", "DailyAggregate")
    apps.get_model("rewards", "VisitAggregate").objects.filter(span=0).delete()
    for campaign_id, zone_name in apps.get_model("rewards", "AggregateVersion").objects.values_list("pk", "time_zone"):
        zone = ZoneInfo(zone_name)
        counts: Counter[tuple[Any, ...]] = Counter()
        visits = apps.get_model("rewards", "Visit").objects.filter(campaign=campaign_id)
        rows = visits.values_list("at", "action", "segment", "is_return", "reward_times")
        for visit_at, action, segment, is_return, reward_times in rows.iterator():
            for event, at in [("", visit_at), *(reward_times or {}).items()]:
                date = datetime.fromtimestamp(int(at), zone).date()
                counts["action", date, action, event] += 1
                if event or not is_return:
                    counts["total", date, "", event] += 1
                    counts["segment", date, segment, event] += 1
                    for name in ("utm_source", "utm_medium", "utm_campaign"):
                        counts[name, date, "(not recorded)", event] += 1
        for (dimension, date, key, event), count in list(counts.items()):
            counts[f"{dimension}/month", date.replace(day=1), key, event] += count
        for batch in batched(counts.items(), 1000, strict=False):
            model.objects.bulk_create(
                model(campaign_id=campaign_id, dimension=dimension, date=date, key=key, event=event, count=count)
                for (dimension, date, key, event), count in batch
            )


def hold_visits(apps: Any, schema_editor: Any) -> None:
    """Give each held lead an inactive, pending submit reward. The worker then excludes its visit."""
    model = apps.get_model("rewards", "Reward")
    leads = apps.get_model("leads", "Lead").objects.exclude(status="accepted")
    rows = leads.values_list("campaign", "visitor", "revision__variant", "revision__baseline_number", "created_at")
    rewards = (
        model(
            campaign_id=pk,
            visitor=visitor,
            action=f"{variant}.{baseline}",
            kind="submit",
            at=at.timestamp(),
            active=False,
        )
        for pk, visitor, variant, baseline, at in rows
    )
    model.objects.bulk_create(rewards, ignore_conflicts=True)
    model.objects.filter(kind="submit", active=False).update(pending=True)


class Migration(migrations.Migration):
    dependencies = [("leads", "0002_standard_names"), ("rewards", "0003_daily_aggregates")]

    operations = [
        migrations.RunSQL(MARK_RETURNS),
        migrations.RunPython(fill_reward_times),
        migrations.RunPython(fill_daily_aggregates),
        migrations.RunPython(hold_visits),
    ]
