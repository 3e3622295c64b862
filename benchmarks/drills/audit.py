"""Compare what the site kept with the client's records."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence

from benchmarks.drills.drills import Drill
from benchmarks.drills.site import OF_CAMPAIGN, SLUG, Site
from benchmarks.drills.traffic import VisitRecord


def get_counted_visitors(site: Site) -> set[str]:
    return {visitor for (visitor,) in site.fetch_rows(f"SELECT visitor FROM rewards_visit WHERE {OF_CAMPAIGN}")}


def count_webhook_posts(site: Site) -> Counter[str]:
    """How often the webhook has been told of each address."""
    return Counter(json.loads(body)["data"]["email"] for _, body in site.posts)


def check_responses(drill: Drill, drill_records: Sequence[VisitRecord]) -> Iterator[str]:
    """What was wrong with the answers that visitors got."""
    for error, count in Counter(error for record in drill_records for error in record.errors).items():
        yield f"{count} times: {error}"
    if (unanswered := sum(record.unanswered for record in drill_records)) and not drill.stops_pages:
        yield f"{unanswered} requests got no answer."
    if (refusals := sum(record.refusals for record in drill_records)) and not drill.stops_writes:
        yield f"{refusals} submits were refused."


def check_records(site: Site, drill: Drill, drill_records: Sequence[VisitRecord], ended: float) -> Iterator[str]:
    """What is missing from this drill's visits and downloads, or is there twice. The fault was over at `ended`."""
    counted = get_counted_visitors(site)
    lost = [record for record in drill_records if record.visitor and record.visitor not in counted]
    if lost and not (drill.loses_visits and all(record.at < ended for record in lost)):
        yield f"{len(lost)} visits were lost that should have been kept."
    recorded = Counter(
        email for (email,) in site.fetch_rows("SELECT email FROM leads_download JOIN leads_lead l ON l.id = lead_id")
    )
    if not drill.stops_writes and any(record.downloaded and recorded[record.email] != 1 for record in drill_records):
        yield "A download was not recorded once."
    posts = count_webhook_posts(site)
    if any(posts[record.email] > 1 for record in drill_records):
        yield "The webhook got a lead twice."


def check_totals(site: Site, records: Sequence[VisitRecord]) -> Iterator[str]:
    """Where the site's own commands disagree with the client's records."""
    check = site.spawn_command("rebuild", "--check")
    exported = Counter(
        row["email"] for row in csv.DictReader(io.StringIO(site.run_command("export_leads", SLUG).stdout))
    )
    thanked = Counter(record.email for record in records if record.thanked)
    if exported != thanked:
        yield f"{(thanked - exported).total()} thanked leads are missing, and {(exported - thanked).total()} are extra."

    # A lead counts if its visit does, and only then: otherwise an outage would raise the CTR.
    counted = get_counted_visitors(site)
    expected = Counter(record.variant for record in records if record.thanked and record.visitor in counted)
    variants = site.get_stats(SLUG)["variants"]
    if (shown := Counter({variant["key"]: variant["leads"] for variant in variants})) != expected:
        yield f"stats counts the leads {dict(shown)}, but those with a counted visit are {dict(expected)}."
    if (visitors := sum(variant["visitors"] for variant in variants)) != len(counted):
        yield f"stats counts {visitors} visitors, but {len(counted)} visits are stored."
    # A page whose answer was cut off may have been counted.
    if len(counted - {record.visitor for record in records}) > sum(not record.visitor for record in records):
        yield "Visits were counted that nobody made."
    if check.wait():
        yield "rebuild --check failed."
