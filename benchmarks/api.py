"""`python -m benchmarks.api`: how long each call of the API takes, one at a time, beside the running workers."""

import statistics
import tempfile
import time
from datetime import UTC, datetime

import urllib3

from harness.roles import get_role_cpu_seconds
from harness.stack import Stack

CALLS = 1000


def measure_calls(stack: Stack, key: str, name: str, path: str, bodies: list) -> list[dict]:
    """Prints a row, and returns the answers. The first call warms up."""
    headers, times, answers = {"Authorization": f"Bearer {key}"}, [], []
    for body in bodies:
        began = time.perf_counter()
        reply = urllib3.request(
            "POST" if body else "GET", f"{stack.url}/api/v1/{path}", json=body, headers=headers, timeout=60
        )
        times.append(1000 * (time.perf_counter() - began))
        assert reply.status in (200, 201), reply.data
        answers.append(reply.json())
        if len(answers) == 1:
            before, times = get_role_cpu_seconds(stack.process.pid, "web"), []
    cpu = 1000 * (get_role_cpu_seconds(stack.process.pid, "web") - before) / len(times)
    p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
    print(f"| {name} | {len(times):,} | {statistics.median(times):.1f} | {p99:.1f} | {cpu:.1f} |", flush=True)
    return answers


def build_lead_body(decision: dict) -> dict:
    payload = [field for field in decision["content"]["fields"] if field.get("required") and field["name"] != "email"]
    answers = {field["name"]: (field.get("choices") or ["Example"])[0] for field in payload}
    return {"token": decision["token"], "email": f"{decision['visitor']}@example.com", "answers": answers}


def build_sales_body(source: str, count: int) -> dict:
    deal = {"date": datetime.now(UTC).date().isoformat(), "amount": "4900.00", "currency": "EUR"}
    return {"source": source, "sales": [deal | {"id": str(n), "emails": [f"v{n}@example.com"]} for n in range(count)]}


def main() -> None:
    print("| call | calls | median, ms | p99, ms | web server's CPU a call, ms |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as home, Stack(home) as stack:
        scopes = ("decide", "leads", "rewards", "sales", "figures")
        key = stack.run_command("api_key", "create", "benchmark", "--scope", *scopes).stdout.strip()
        visitors = [{"campaign": "whitepaper", "visitor": f"v{number}"} for number in range(CALLS + 1)]
        decisions = measure_calls(stack, key, "decide", "decide", visitors)
        measure_calls(stack, key, "a lead", "leads", [build_lead_body(decision) for decision in decisions])
        rewards = [{"token": decision["token"], "kind": "trial", "value": 2} for decision in decisions[:201]]
        measure_calls(stack, key, "a reward", "rewards", rewards)
        for count, calls in ((1, 200), (100, 20), (1000, 5)):
            bodies = [build_sales_body(f"{count}.{number}", count) for number in range(calls + 1)]
            answers = measure_calls(stack, key, f"sales, {count:,} a call", "sales", bodies)
            assert all(sale["matched"] for answer in answers for sale in answer["sales"])
        measure_calls(stack, key, "figures", "campaigns/whitepaper/figures", [None] * 21)


if __name__ == "__main__":
    main()
