"""The installation that the drills break. They touch only its own processes, files and Redis."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import psycopg
from redis import Redis

from harness.receivers import run_webhook_receiver
from harness.roles import list_role_processes
from harness.stack import Stack, wait_until
from harness.web import WebVisitor, parse_hidden_fields

SLUG, SECOND_SLUG = "whitepaper", "large-file"
OF_CAMPAIGN = f"campaign_id = (SELECT id FROM campaigns_campaign WHERE slug = '{SLUG}')"

_SETUP_CODE = """
from django.core.files.base import ContentFile
from harness.campaigns import Campaign, make_campaign, make_destination

campaign = Campaign.objects.get(slug={slug!r})
make_destination(campaign, url={webhook_url!r})
campaign.retention_days = 30
campaign.save()
make_campaign({second_slug!r}, file=ContentFile(b"%PDF-1.4" + bytes(20_000_000), "large.pdf"))
"""


class Site(Stack):
    posts: list[tuple[dict[str, str], bytes]]  # what the campaign's webhook has received

    def list_processes(self, *roles: str) -> list[psutil.Process]:
        """Those of `roles`, or all that `up` has started."""
        return list_role_processes(self.process.pid, *roles)

    def kill_roles(self, *roles: str) -> None:
        processes = self.list_processes(*roles)
        assert processes, f"No {' or '.join(roles)} is running."
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def restart_launcher(self) -> None:
        """Start `up` after a kill -9. What that left running answers meanwhile, so wait for a new web server."""
        self.process = self.spawn_command("up", "--port", self.port)
        wait_until(lambda: self.list_processes("web") and self.is_ready())

    def wait_for_workers(self) -> None:
        """Wait until a visit that is made now has been counted."""
        visitor = parse_hidden_fields(WebVisitor(self.url, SECOND_SLUG).open().html)["ticket"].split("~")[3]
        wait_until(lambda: self.fetch_rows(f"SELECT 1 FROM rewards_visit WHERE visitor = '{visitor}'"))

    @cached_property
    def redis(self) -> Redis:
        command = self.list_processes("redis")[0].cmdline()
        return Redis(unix_socket_path=command[command.index("--unixsocket") + 1], decode_responses=True)

    @property
    def postgres_url(self) -> str:
        return self.environment.get("DATABASE_URL", "")

    def connect_database(self) -> closing[Any]:
        if self.postgres_url:
            return closing(psycopg.connect(self.postgres_url, autocommit=True, options="-c timezone=UTC"))
        return closing(sqlite3.connect(self.home / "leadgen.sqlite3", timeout=60, isolation_level=None))

    def fetch_rows(self, query: str) -> list[tuple]:
        with self.connect_database() as database:
            return database.execute(query).fetchall()


def format_sql_time(offset_seconds: float = 0) -> str:
    """A literal for now plus `offset_seconds`, which both databases compare with a datetime column."""
    return f"'{datetime.fromtimestamp(time.time() + offset_seconds, UTC):%Y-%m-%d %H:%M:%S}'"


@contextmanager
def run_site(home: Path, **environment: str) -> Iterator[Site]:
    site = Site(home, LEADGEN_WEBHOOK_NETWORKS="127.0.0.1", **environment)
    with run_webhook_receiver() as receiver, site:
        site.posts = receiver.posts
        site.run_python(_SETUP_CODE.format(slug=SLUG, second_slug=SECOND_SLUG, webhook_url=receiver.url))
        yield site
