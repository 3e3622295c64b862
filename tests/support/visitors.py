"""Campaigns and visitors for tests that run in one process."""

import re
import time

from django.test import Client

from harness.web import DESKTOP, parse_hidden_fields
from landing.optimization.tasks import process_events
from landing.rewards import aggregates
from landing.rewards.services import count_reward_batch
from landing.rewards.visits import drain_batch
from landing.serving import visit_buffer
from landing.serving.cache import campaign_cache


def process_pending_events():
    """Do what the web process's threads and the counting worker would do next."""
    visit_buffer.flush_buffer()
    while drain_batch() or count_reward_batch():  # `process_events` alone has a time budget.
        pass
    process_events()
    campaign_cache.refresh()
    campaign_cache.refresh_weights()


def get_totals(campaign):
    """Visitors, leads and downloads, from the histograms."""
    bins = aggregates.get_current_bins(campaign.pk, time.time())
    return tuple(sum(sums[0] for bin, sums in bins.items() if bin.stage >= stage) for stage in range(3))


class Visitor:
    """A browser with its own cookies."""

    def __init__(self, campaign, agent=DESKTOP, **meta):
        self.path = f"/{campaign.slug}/"
        self.client = Client(enforce_csrf_checks=True, HTTP_USER_AGENT=agent, **meta)
        self.page = None

    def open(self, query="", **options):
        self.page = self.client.get(self.path + query, **options)
        # The test client reads only the cookies that set_cookie made.
        self.client.cookies.load(self.page.get("Set-Cookie", ""))
        return self

    @property
    def variant(self):
        return re.search(r'<body data-variant="([^"]+)"', self.page.text)[1]

    def submit(self, email="ann@example.com", **answers):
        """The page that the visitor ends on."""
        if self.page is None:
            self.open()
        data = parse_hidden_fields(self.page.text) | {"email": email} | answers
        self.reply = self.client.post(self.path, data, follow=True)
        return self.reply

    @property
    def file_link(self):
        return re.search(r'data-download href="([^"]+)"', self.reply.text)[1]

    def download(self, **options):
        return self.client.get(self.file_link, **options)
