"""A site that was stored in data format 1, started with today's code."""

import gzip
import json
import re
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode, urljoin

import psycopg
import pytest
import urllib3
from bs4 import BeautifulSoup

from harness import postgres
from harness.avenir import run_redis_server
from harness.receivers import run_mail_server, run_webhook_receiver
from harness.stack import Stack, find_free_port, wait_until
from harness.web import DESKTOP

FIXTURE_DIRECTORY = Path(__file__).parent / "format1"


class HttpClient:
    """A browser without JavaScript: it keeps cookies, follows redirects and submits forms."""

    def __init__(self, url, cookie=""):
        self.url = url
        self.cookies = dict([cookie.split("=", 1)] if cookie else [])

    def request(self, method, url, headers=(), **options):
        self.url = urljoin(self.url, url)
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"User-Agent": DESKTOP, "Cookie": cookie, **dict(headers)}
        response = urllib3.request(method, self.url, headers=headers, retries=False, timeout=60, **options)
        for header in response.headers.getlist("Set-Cookie"):
            self.cookies.update([header.partition(";")[0].strip().split("=", 1)])
        return self.request("GET", location) if (location := response.get_redirect_location()) else response

    def get_page(self, url):
        return parse_page(self.request("GET", url))

    def post(self, url, fields):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", url, headers, body=urlencode(fields))

    def submit_form(self, form, **overrides):
        """Submit `form` with the values that it was rendered with, and `overrides`."""
        fields = {
            element["name"]: element.get("value", "")
            for element in form.select("input[name]:not([type=checkbox], [type=radio]), input[name][checked]")
        }
        for select in form.select("select[name]"):
            fields[select["name"]] = (select.select_one("[selected]") or select.option).get("value", "")
        fields |= overrides
        if form.get("enctype") == "multipart/form-data":
            return parse_page(self.request("POST", form.get("action", ""), fields=fields))
        return parse_page(self.post(form.get("action", ""), fields))


def parse_page(response):
    assert response.status == 200, response.data.decode()
    return BeautifulSoup(response.data, "html.parser")


class UpgradedSite:
    def __init__(self, stack, manifest, inbox, webhook, queue_redis):
        self.stack, self.manifest = stack, manifest
        self.inbox, self.webhook, self.queue_redis = inbox, webhook, queue_redis
        self.admin = self.create_client(f"sessionid={manifest['session']}")

    def create_client(self, cookie=""):
        return HttpClient(self.stack.url, cookie)

    def execute_sql(self, statement):
        if url := self.stack.environment["DATABASE_URL"]:
            connection = psycopg.connect(url, autocommit=True)
        else:
            connection = sqlite3.connect(self.stack.home / "leadgen.sqlite3", autocommit=True)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def call_api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.manifest['api_key']}"}
        response = self.create_client().request("POST" if body else "GET", f"/api/v1/{path}", headers, json=body)
        assert response.status in (200, 201), response.data.decode()
        return response.json()

    def get_totals(self, campaign, *names):
        variants = self.call_api(f"campaigns/{campaign}/figures")["variants"]
        return [sum(float(variant[name]) for variant in variants) for name in names]

    def wait_for_job(self, job_id):
        """Return the text of the job's page once the job has succeeded."""
        query = f"SELECT state FROM jobs_job WHERE id = {job_id} AND state IN ('done', 'failed')"
        [(state,)] = wait_until(lambda: self.execute_sql(query))
        text = self.admin.get_page(f"/admin/jobs/{job_id}/").get_text(" ", strip=True)
        assert state == "done", text
        return text

    def wait_for_current_job(self):
        return self.wait_for_job(re.search(r"/admin/jobs/(\d+)/", self.admin.url)[1])


def adapt_to_test_environment(site):
    """Before any migration, replace the stored values that depend on today's date or on a port."""
    now = datetime.now(UTC).replace(tzinfo=None)
    old_port, new_port = site.manifest["queue_port"], site.queue_redis.port
    for statement in [
        f"UPDATE jobs_job SET created_at = '{now}'",
        f"UPDATE sales_upload SET created_at = '{now}'",
        f"UPDATE django_session SET expire_date = '{now + timedelta(days=2)}'",
        f"UPDATE campaigns_campaign SET webhook_url = '{site.webhook.url}' WHERE webhook_url <> ''",
        f"UPDATE queues_experiment SET name = replace(name, ':{old_port}/', ':{new_port}/')",
    ]:
        site.execute_sql(statement)


def read_compressed(name):
    return gzip.decompress((FIXTURE_DIRECTORY / name).read_bytes())


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    with ExitStack() as cleanup:
        inbox, webhook = cleanup.enter_context(run_mail_server()), cleanup.enter_context(run_webhook_receiver())
        stack = Stack(
            tmp_path_factory.mktemp("upgrade"),
            DATABASE_URL="",
            EMAIL_URL=f"smtp://127.0.0.1:{inbox.port}",
            LEADGEN_WEBHOOK_NETWORKS="127.0.0.1",
        )
        stack.run_command("restore", FIXTURE_DIRECTORY / "backup.tar.gz")
        (stack.home / "redis").mkdir(exist_ok=True)
        (stack.home / "redis/appendonly.aof").write_bytes(read_compressed("redis.aof.gz"))
        if request.param == "postgresql":
            for name in ("leadgen.sqlite3", "secret-key"):  # The dump has the key too.
                (stack.home / name).unlink()
            stack.environment["DATABASE_URL"] = url = cleanup.enter_context(postgres.run_server(find_free_port()))
            with psycopg.connect(url) as connection:
                connection.execute(read_compressed("postgresql.sql.gz"))
        manifest = json.loads((FIXTURE_DIRECTORY / "manifest.json").read_text())
        site = UpgradedSite(stack, manifest, inbox, webhook, cleanup.enter_context(run_redis_server()))
        adapt_to_test_environment(site)
        cleanup.enter_context(stack)
        yield site
