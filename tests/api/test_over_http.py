"""What only a real server can be sent."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3

from harness.stack import wait_until
from landing.api.limits import MAX_BODY

SET_UP = """
from landing.api.models import Key, Scope
from harness.campaigns import make_campaign
make_campaign("called")
print(Key(name="Test", scopes=Scope.values).issue_secret())
"""
CRAWLER = b'{"campaign": "called", "visitor": "ann", "context": {"user_agent": "Googlebot/2.1"}}'


@pytest.fixture(scope="module")
def call_api(stack):
    secret = stack.run_python(SET_UP).strip()

    def send_request(path, method="POST", kind="application/json", **options):
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": kind}
        with urllib3.PoolManager(retries=False) as pool:
            return pool.request(method, f"{stack.url}/api/v1/{path}", headers=headers, **options)

    wait_until(lambda: send_request("decide", body=CRAWLER).status == 200)
    return send_request


def test_a_body_of_unstated_length_is_read_up_to_the_limit_and_any_content_type_will_do(call_api):
    assert call_api("decide", body=iter([CRAWLER[:9], CRAWLER[9:]])).status == 200
    assert call_api("decide", body=iter([CRAWLER, b" " * (MAX_BODY + 1 - len(CRAWLER))])).status == 413
    for kind in ("", "multipart/form-data", "application/json; charset=none", "text/plain; charset=rot13"):
        assert call_api("decide", body=CRAWLER, kind=kind).status == 200


def test_retries_that_overtake_the_first_try_count_once(call_api):
    def at_once(path, **body):
        with ThreadPoolExecutor(6) as threads:
            replies = list(threads.map(lambda _: call_api(path, json=body), range(6)))
        assert {reply.status for reply in replies} <= {200, 201}, [reply.data for reply in replies]
        return [reply.json() for reply in replies]

    decisions = at_once("decide", campaign="called", visitor="racer")
    assert len({decision["variant"] for decision in decisions}) == 1
    token = decisions[0]["token"]
    leads = at_once("leads", token=token, email="racer@example.com")
    assert sum(receipt["created"] for receipt in leads) == 1
    at_once("rewards", token=token, kind="download")
    sale = {"id": "1", "date": leads[0]["lead"]["created_at"], "amount": 10, "currency": "EUR", "visitor": "racer"}
    receipts = at_once("sales", source="race", sales=[sale])
    assert sorted(receipt["sales"][0]["change"] for receipt in receipts) == ["created"] + ["unchanged"] * 5

    figures = wait_until(
        lambda: (
            (now := call_api("campaigns/called/figures", "GET").json())["totals"]["downloads"] and now["sales"] and now
        )
    )
    assert [figures["totals"][name] for name in ("visitors", "leads", "downloads")] == [1, 1, 1]
    assert figures["sales"]["revenue_by_currency"] == {"EUR": "10.00"}
