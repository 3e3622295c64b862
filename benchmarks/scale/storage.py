"""What the installation takes in Redis and on disk."""

from django.db import connection

from benchmarks.scale.report import Report
from benchmarks.scale.sizes import LARGE, Size
from landing.campaigns.models import Campaign
from landing.core import redis_store
from landing.rewards import segments
from landing.rewards.models import ConversionStep
from landing.sales.models import Sale

PERIODS = 220  # the most that landing.rewards.periods keeps of a campaign in its second year
BIN_BYTES = 160  # in a Redis hash, at most

_SQLITE = "SELECT SUM(pgsize) FROM sqlite_schema JOIN dbstat USING (name) WHERE aggregate = TRUE AND tbl_name = %s"


def measure_redis(size: Size, report: Report) -> None:
    """The bound is a histogram with every bin of every period that can be kept, which no traffic can exceed."""
    cpu_seconds = redis_store.get_client().info("memory")["used_memory"]
    large = Campaign.objects.get(slug=LARGE)
    own = redis_store.get_client().memory_usage(redis_store.get_histograms_key(large.pk), samples=0)
    bound = PERIODS * large.variants.count() * len(segments.ALL) * len(ConversionStep) * BIN_BYTES
    report.add_row(
        "Redis memory",
        f"{cpu_seconds / 1e6:,.1f} MB",
        details=f"{cpu_seconds / size.campaigns / 1e6:.2f} MB a campaign",
    )
    target = f"bounded, by {bound / 1e6:.1f} MB"
    report.add_row("of which the large campaign", f"{own / 1e6:.1f} MB", target, own < bound)


def measure_disk(size: Size, report: Report) -> None:
    query = _SQLITE if connection.vendor == "sqlite" else "SELECT pg_total_relation_size(%s)"

    def get_table_bytes(*tables: str) -> int:
        with connection.cursor() as cursor:
            return sum(cursor.execute(query, [table]).fetchone()[0] for table in tables)

    report.add_row(
        "disk for a visit", f"{get_table_bytes('rewards_visit') / size.visits:,.0f} bytes", details="with its indexes"
    )
    lead = get_table_bytes("leads_lead", "leads_download", "rewards_reward") / size.leads
    report.add_row("disk for a lead", f"{lead:,.0f} bytes", details="with its download and rewards")
    report.add_row(
        "disk for a sale", f"{get_table_bytes('sales_sale', 'sales_buyer') / Sale.objects.count():,.0f} bytes"
    )
    report.add_row(
        "disk for a campaign's histograms",
        f"{get_table_bytes('rewards_visitaggregate') / size.campaigns / 1e6:,.1f} MB",
    )
