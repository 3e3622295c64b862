"""The HTTP client of all transports. It connects only to allowed addresses, and follows no redirect."""

import http.client
import re
import socket
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import NamedTuple

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry, Url, parse_url

from landing.delivery import networks
from landing.delivery.exceptions import DeliveryError, DestinationGoneError, ThrottledError

CONNECT_TIMEOUT_SECONDS = 5  # for each of a host's addresses
RESPONSE_TIMEOUT_SECONDS = 15  # for the whole response
MAX_ADDRESSES = 4
SLOW_FAILURE_SECONDS = 4  # A failure that took this long throttles the destination, so that it occupies few threads.
SLOW_FAILURE_PAUSE_SECONDS = 30
_THROTTLING_STATUSES = (429, 502, 503, 504)


class Response(NamedTuple):
    host: str
    status: int
    retry_after: str
    body: bytes

    def check_status(self) -> str:
        """Return the outcome for the log if the status is 2xx, and else raise the matching `DeliveryError`."""
        outcome = f"HTTP {self.status} from {self.host}"
        if 200 <= self.status < 300:
            return outcome
        if re.fullmatch(rb"[a-z_]{1,60}", self.body):  # an error code; a longer body could repeat a secret
            outcome += f": {self.body.decode().replace('_', ' ')}"
        if self.status == http.HTTPStatus.GONE:
            raise DestinationGoneError(outcome)
        with suppress(InvalidHeader, ValueError, OverflowError):
            raise ThrottledError(outcome, Retry().parse_retry_after(self.retry_after))
        raise ThrottledError(outcome) if self.status in _THROTTLING_STATUSES else DeliveryError(outcome)


def post_json(url: str, body: str, headers: Mapping[str, str] = frozendict(), max_response_bytes: int = 0) -> Response:
    parts, started_at = parse_url(url), time.monotonic()
    headers = {"Host": parts.netloc or "", "User-Agent": "leadgen", "Content-Type": "application/json", **headers}
    try:
        with closing(_connect_to_host(parts)) as connection:
            connection.timeout = RESPONSE_TIMEOUT_SECONDS
            # A socket's timeout restarts with each byte, so a timer enforces the total.
            timer = threading.Timer(RESPONSE_TIMEOUT_SECONDS, connection.sock.shutdown, [socket.SHUT_RDWR])
            timer.start()
            try:
                connection.request("POST", parts.request_uri, body.encode(), headers, preload_content=False)
                response = connection.getresponse()
                content = response.read(max_response_bytes) if max_response_bytes else b""
            finally:
                timer.cancel()
    except (OSError, HTTPError, http.client.HTTPException) as error:
        if time.monotonic() - started_at > SLOW_FAILURE_SECONDS:
            raise ThrottledError(f"No answer from {parts.host} in time.", SLOW_FAILURE_PAUSE_SECONDS) from error
        raise DeliveryError(f"No answer from {parts.host}: {describe_network_error(error)}.") from error
    return Response(parts.host or "", response.status, response.headers.get("Retry-After", ""), content)


def describe_network_error(error: BaseException) -> str:
    cause = error if isinstance(error, OSError) else error.__cause__
    if message := getattr(cause, "verify_message", None):
        return f"its certificate is not valid ({message})"
    if isinstance(cause, TimeoutError):
        return "the connection timed out"
    return (getattr(cause, "strerror", None) or "the connection was closed").lower()


def _connect_to_host(url: Url) -> HTTPConnection:
    host, is_secure = (url.host or "").strip("[]"), url.scheme == "https"
    port = url.port or (443 if is_secure else 80)

    def connect_to_address(address: str) -> HTTPConnection:
        connection = (
            HTTPSConnection(address, port, timeout=CONNECT_TIMEOUT_SECONDS, server_hostname=host)
            if is_secure
            else HTTPConnection(address, port, timeout=CONNECT_TIMEOUT_SECONDS)
        )
        connection.connect()
        return connection

    *addresses, last_address = networks.resolve_host(host, port)[:MAX_ADDRESSES]
    for address in addresses:
        with suppress(OSError, HTTPError):
            return connect_to_address(address)
    return connect_to_address(last_address)
