"""Sales files for the seeded leads."""

import csv
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from landing.leads.models import Lead

LEADS_PER_SALE = 10  # One lead in so many is in a file.


def write_sales_file(path: Path, number: int) -> int:
    """Each `number` below BUYING gives other buyers. Returns how many rows there are."""
    now, rows = datetime.now(UTC), 0
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "email", "date", "amount"])
        for pk, email, at in Lead.objects.values_list("pk", "email", "created_at").iterator(10_000):
            closed = at + timedelta(days=random.expovariate(1 / 14))
            if pk % LEADS_PER_SALE == number and closed < now:
                writer.writerow([f"deal-{pk}", email, closed.isoformat(), f"{random.lognormvariate(7, 1):.2f}"])
                rows += 1
    return rows
