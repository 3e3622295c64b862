"""Google Ads' file for importing conversions from clicks."""

import csv
import io
from datetime import UTC, datetime

from landing.ads.conversions import Conversion, iterate_conversions
from landing.ads.models import GoogleExport
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.rewards.periods import DAY

HEADER = ("Google Click ID", "Conversion Name", "Conversion Time", "Conversion Value", "Conversion Currency")
MAX_CLICK_AGE_SECONDS = 90 * DAY  # Google rejects older clicks.


def get_export(campaign: Campaign) -> GoogleExport:
    """Return the campaign's settings, or unsaved defaults."""
    return GoogleExport.objects.filter(campaign=campaign).first() or GoogleExport(campaign=campaign)


def list_conversions(campaign: Campaign) -> list[Conversion]:
    since = clock.get_timestamp() - MAX_CLICK_AGE_SECONDS
    conversions = (item for item in iterate_conversions([campaign.pk], "gclid", since) if item.click.at >= since)
    return sorted(conversions, key=lambda item: item.at)


def format_conversions(campaign: Campaign) -> str:
    """Each time has its UTC offset, so the file needs no "Parameters:TimeZone" line."""
    export, output = get_export(campaign), io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(HEADER)
    for outcome, click, at in list_conversions(campaign):
        name = export.sale_name if outcome.sale_id else export.qualified_name
        value = (outcome.amount, outcome.currency) if outcome.amount else ("", "")
        writer.writerow([click.id, name, f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S%z}", *value])
    return output.getvalue()
