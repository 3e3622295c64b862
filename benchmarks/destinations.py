"""A drill: each kind of destination in turn fails, hangs and recovers, while leads keep coming.

    python -m benchmarks.destinations [KIND ...]

It passes if every destination gets every lead, and the healthy ones get theirs within MAX_DELAY_SECONDS.
"""

import json
import socket
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from statistics import median
from urllib.parse import urlsplit

from harness.hubspot import CONTACTS, TOKEN, run_hubspot
from harness.receivers import run_mail_server, run_webhook_receiver
from harness.stack import Stack, wait_until
from harness.web import WebVisitor

FAILURE_SECONDS, HANG_SECONDS = 4, 20  # The hang outlasts the clients' timeouts of 15 seconds.
LEAD_INTERVAL_SECONDS = 2
READING_SECONDS = 2.5  # A faster submit would be delayed as a possible flood.
MAX_DELAY_SECONDS = 10  # well under a timeout

_SETUP_CODE = """
from harness.campaigns import make_campaign, make_destination

campaign = make_campaign("drill", mail_link=False)
make_destination(campaign, "webhook", url={webhook!r})
make_destination(campaign, "slack", url={slack!r})
make_destination(campaign, "notice", recipients="sales@example.com")
hubspot = make_destination(campaign, "hubspot")
hubspot.secrets, hubspot.config = {{"token": {token!r}}}, {{"currency": "USD", "sales_source": "hubspot"}}
hubspot.save()
"""
_lead_numbers = count(1)


class FaultyProxy:
    """A TCP proxy on loopback whose `mode` is "forward", "close" or "hang"."""

    def __init__(self, target_port: int) -> None:
        self.mode, self._target_port, self._hanging = "forward", target_port, []
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._accept_connections, daemon=True).start()

    def _accept_connections(self) -> None:
        while True:
            client, _ = self._server.accept()
            if self.mode == "close":
                client.close()
            elif self.mode == "hang":
                self._hanging.append(client)
            else:
                target = socket.create_connection(("127.0.0.1", self._target_port))
                for pair in ((client, target), (target, client)):
                    threading.Thread(target=_copy_stream, args=pair, daemon=True).start()


def _copy_stream(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def submit_lead(site: Stack) -> tuple[str, float]:
    number, visitor = next(_lead_numbers), WebVisitor(site.url, "drill")
    visitor.headers["X-Forwarded-For"] = f"198.18.{number // 250}.{number % 250 + 1}"
    visitor.open()
    time.sleep(READING_SECONDS)
    email = f"lead{number}@example.com"
    assert visitor.post(email).status == 303
    return email, time.monotonic()


def run_fault(site: Stack, proxy: FaultyProxy) -> dict[str, float]:
    """Return the time of each lead that was submitted during the fault."""
    with ThreadPoolExecutor(8) as pool:
        futures = []
        for mode, seconds in (("forward", 4), ("close", FAILURE_SECONDS), ("hang", HANG_SECONDS), ("forward", 2)):
            proxy.mode = mode
            for _ in range(seconds // LEAD_INTERVAL_SECONDS):
                futures.append(pool.submit(submit_lead, site))
                time.sleep(LEAD_INTERVAL_SECONDS)
    return dict(future.result() for future in futures)


def main() -> None:
    with ExitStack() as stack:
        webhook, slack = (stack.enter_context(run_webhook_receiver()) for _ in range(2))
        inbox, hubspot = stack.enter_context(run_mail_server()), stack.enter_context(run_hubspot())
        ports = webhook.server_port, slack.server_port, inbox.port, urlsplit(hubspot.url).port
        proxies = dict(zip(("webhook", "slack", "email", "hubspot"), map(FaultyProxy, ports), strict=True))
        site = Stack(
            stack.enter_context(tempfile.TemporaryDirectory()),
            LEADGEN_WEBHOOK_NETWORKS="127.0.0.1",
            LEADGEN_HUBSPOT_URL=proxies["hubspot"].url,
            EMAIL_URL=f"smtp://127.0.0.1:{proxies['email'].port}",
        )
        stack.enter_context(site)
        site.run_python(_SETUP_CODE.format(webhook=proxies["webhook"].url, slack=proxies["slack"].url, token=TOKEN))
        wait_until(lambda: WebVisitor(site.url, "drill").request("GET", "/drill/").status == 200)
        arrivals: dict[str, dict[str, float]] = {kind: {} for kind in proxies}

        def record_arrivals() -> None:
            while True:
                received = {
                    "webhook": [json.loads(body)["data"]["email"] for _, body in webhook.posts],
                    "slack": [json.loads(body)["text"].split()[-1] for _, body in slack.posts],
                    "email": [message["Reply-To"] for _, message in inbox.mails],
                    "hubspot": [item["properties"].get("email") for item in list(hubspot.objects[CONTACTS].values())],
                }
                for kind, emails in received.items():
                    arrivals[kind] = dict.fromkeys(emails, time.monotonic()) | arrivals[kind]
                time.sleep(0.2)

        threading.Thread(target=record_arrivals, daemon=True).start()
        print("| at fault | leads | the others' delay: median, slowest | its own slowest | passed |")
        print("|---|---:|---:|---:|---|")
        has_failed = False
        for kind in sys.argv[1:] or proxies:
            submitted = run_fault(site, proxies[kind])
            wait_until(lambda leads=submitted: all(leads.keys() <= times.keys() for times in arrivals.values()), 480)
            delays = {name: [max(arrivals[name][key] - at, 0) for key, at in submitted.items()] for name in arrivals}
            others = [delay for name in delays if name != kind for delay in delays[name]]
            has_passed = max(others) < MAX_DELAY_SECONDS
            has_failed |= not has_passed
            cells = [kind, len(submitted), f"{median(others):.1f} s, {max(others):.1f} s", f"{max(delays[kind]):.0f} s"]
            print("|", " | ".join(map(str, [*cells, "yes" if has_passed else "NO"])), "|", flush=True)
    raise SystemExit(has_failed)


if __name__ == "__main__":
    main()
