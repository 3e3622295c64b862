import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from landing.leads.models import Lead
from landing.leads.stages.services import StageUpdate, set_stages
from landing.sales.services import build_deal, record_deals
from tests.support.visitors import Visitor, process_pending_events


@pytest.fixture
def convert(campaign):
    """Return a function that makes a qualified lead from a click, with a sale for each of `amounts`."""

    def create_conversions(email, query, *amounts):
        Visitor(campaign, REMOTE_ADDR=f"203.0.113.{Lead.objects.count()}").open(query).submit(email)
        process_pending_events()
        lead, at = Lead.objects.latest("pk"), datetime.fromtimestamp(time.time(), UTC)
        set_stages([StageUpdate(lead.pk, "qualified")], "admin")
        record_deals("crm", [build_deal(f"{lead.pk} {n}", at, Decimal(n), "EUR", emails=[email]) for n in amounts])
        return lead

    return create_conversions
