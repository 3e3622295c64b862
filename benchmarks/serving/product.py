"""leadgen as `manage.py up` runs it with its default settings: the demo campaign's page, and the decide call."""

import json
import sqlite3
from contextlib import closing

from benchmarks.serving.load import USER_AGENT, Contender, InvalidRunError
from harness.stack import Stack


def build_page_contender(stack: Stack) -> Contender:
    """wrk keeps no cookies, so each request is a new visitor's."""
    return Contender(
        "leadgen page", stack.url, "/whitepaper/", b"data-variant", [stack.process.pid], lambda: _count_visits(stack)
    )


def build_decide_contender(stack: Stack) -> Contender:
    key = stack.run_command("api_key", "create", "benchmark", "--scope", "decide").stdout.strip()
    return Contender(
        "leadgen decide",
        stack.url,
        "/api/v1/decide",
        b'"counted":true',
        [stack.process.pid],
        lambda: _count_visits(stack),
        body=json.dumps({"campaign": "whitepaper", "visitor": "{visitor}", "context": {"user_agent": USER_AGENT}}),
        headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
    )


def check_visit_count(stack: Stack) -> int:
    """How many visits there are, if SQL and the histograms agree on it."""
    stored, shown = _count_visits(stack), sum(variant["visitors"] for variant in stack.get_stats()["variants"])
    if stored != shown:
        raise InvalidRunError(f"leadgen stored {stored:,} visits, but `stats` shows {shown:,}.")
    return stored


def _count_visits(stack: Stack) -> int:
    with closing(sqlite3.connect(stack.home / "leadgen.sqlite3", timeout=10)) as database:
        return int(database.execute("SELECT count(*) FROM rewards_visit").fetchone()[0])
