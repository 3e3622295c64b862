"""Oversized, malformed and forged requests to every public address, as raw bytes to the real web server."""

import socket
from http.client import HTTPResponse
from urllib.parse import quote_from_bytes, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.web import DESKTOP, WebVisitor, parse_hidden_fields
from landing.access.middleware import MAX_ANONYMOUS_BODY_BYTES

PAGE = "/bad-input/"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=x"
INVALID_VALUES = [
    b"",
    b"-1",
    b"9" * 5000,
    b"\xff\xfe\xb2",
    b'"\\;=,~~~~~~~~',
    b"%00%ff%",
    b"a" * 30_000,
    b"http://[",
    b"::1:",
]
HEADERS = [
    *("Host", "Cookie", "User-Agent", "Referer", "Origin", "Accept", "Authorization", "Content-Type", "Range"),
    *("If-Range", "If-Modified-Since", "Sec-Purpose", "X-Forwarded-For", "X-Forwarded-Proto", "X-Leadgen-Simulation"),
]
ROUTES = ["page", "thanks", "file", "mail", "home", "healthz", "metrics"]


@pytest.fixture(scope="module")
def hidden_fields(stack):
    stack.run_python("from harness.campaigns import make_campaign; make_campaign('bad-input')")
    return parse_hidden_fields(WebVisitor(stack.url, "bad-input").open().html)


@pytest.fixture(scope="module")
def paths(stack, hidden_fields):
    file = WebVisitor(stack.url, "bad-input").open().submit("ann@example.com")
    links = {name: file.replace("/file/", f"/{part}/") for name, part in [("thanks", "thanks"), ("mail", "get")]}
    return links | {"page": PAGE, "file": file, "home": "/", "healthz": "/healthz", "metrics": "/metrics"}


@pytest.fixture(scope="module")
def send_request(stack):
    def send_request(method, path, body=b"", headers=None):
        defaults = {"Host": "127.0.0.1", "User-Agent": DESKTOP, "Content-Type": FORM, "Content-Length": str(len(body))}
        lines = [f"{method} {path} HTTP/1.1".encode()]
        for name, value in (defaults | (headers or {})).items():
            if value is not None:
                lines.append(f"{name}: ".encode() + (value if isinstance(value, bytes) else value.encode()))
        with socket.create_connection(("127.0.0.1", stack.port), timeout=60) as connection:
            connection.sendall(b"\r\n".join([*lines, b"", body]))
            with HTTPResponse(connection, method=method) as response:
                response.begin()
                return response.status, response.read()

    return send_request


@pytest.mark.parametrize("route", ROUTES)
def test_no_header_query_or_method_causes_a_fault(send_request, paths, route):
    path = paths[route]
    statuses = {
        (name, value[:20]): send_request("GET", path, headers={name: value})[0]
        for name in HEADERS
        for value in INVALID_VALUES
    }
    for value in map(quote_from_bytes, INVALID_VALUES):
        statuses["query", value[:20]] = send_request("GET", f"{path}?utm_source={value}&{value}")[0]
        statuses["path", value[:20]] = send_request("GET", path + value)[0]
    for method in ("HEAD", "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "BREW"):
        statuses[method] = send_request(method, path, b"\xff=\0")[0]
    for charset in ("utf-16", "hex", "idna", "undefined", "unicode_escape", "nothing", "utf-7"):
        kind = {"Content-Type": f"{FORM}; charset={charset}"}
        statuses["GET", charset] = send_request("GET", f"{path}?a=%ff\\u", headers=kind)[0]
        statuses["POST", charset] = send_request("POST", f"{path}?a=%ff\\u", b"a=%ff\\u", kind)[0]
    statuses["parameter"] = send_request("GET", path, headers={"Content-Type": "text/plain; a*=nothing'en'%ff"})[0]
    assert {case: status for case, status in statuses.items() if status >= 500} == {}


@pytest.mark.parametrize("route", ["thanks", "file", "mail"])
def test_a_forged_link_leads_nowhere(send_request, paths, hidden_fields, route):
    start, link, _ = paths[route].rsplit("/", 2)
    assert send_request("GET", paths[route])[0] == 200
    text, _, signature = link.partition("~")
    for forged in [
        text,
        f"{text}~",
        f"b{link[1:]}",
        f"{text}~{signature[::-1]}",
        f"{text}~%C3%A9",
        hidden_fields["ticket"],
    ]:
        assert send_request("GET", f"{start}/{forged}/")[0] == 404


def test_a_forged_ticket_makes_no_lead(send_request, stack, hidden_fields):
    ticket = hidden_fields["ticket"]
    foreign = parse_hidden_fields(send_request("GET", "/whitepaper/", headers={"User-Agent": "curl/8"})[1].decode())[
        "ticket"
    ]
    for forged in [*INVALID_VALUES, ticket[:-1], f"1{ticket}", ticket.replace("~p~", "~s~"), foreign]:
        status, page = send_request("POST", PAGE, urlencode({"ticket": forged, "email": "forger@example.com"}).encode())
        assert (status, b"did not come from our page" in page) == (400, True)
    assert "forger" not in stack.run_command("export_leads", "bad-input").stdout


@pytest.mark.parametrize("length", [MAX_ANONYMOUS_BODY_BYTES + 1, 10**12])
def test_an_oversized_body_is_refused_before_it_is_sent(send_request, hidden_fields, length):
    assert send_request("POST", PAGE, headers={"Content-Length": str(length)})[0] == 413


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        pytest.param(b"a=1&" * 5000, {}, id="thousands of fields"),
        pytest.param(b"", {"Content-Length": "-1"}, id="negative length"),
        pytest.param(b'{"email": "a@example.com"}', {"Content-Type": "application/json"}, id="JSON"),
        pytest.param(b"--x", {"Content-Type": "multipart/form-data"}, id="no boundary"),
        pytest.param(b"--x\r\n" + b"a" * 9000, {"Content-Type": MULTIPART}, id="endless part header"),
        pytest.param(
            b'--x\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n\r\n' * 200,
            {"Content-Type": MULTIPART},
            id="hundreds of files",
        ),
        pytest.param(b"zz\r\n", {"Content-Length": None, "Transfer-Encoding": "chunked"}, id="broken chunks"),
    ],
)
def test_a_malformed_body_is_refused(send_request, hidden_fields, body, headers):
    assert send_request("POST", PAGE, body, headers)[0] == 400


@settings(max_examples=60)
@given(
    email=st.sampled_from(INVALID_VALUES) | st.binary() | st.text().map(lambda text: f"{text}@example.com"),
    consent=st.sampled_from(INVALID_VALUES) | st.text(),
    honeypot=st.binary(),
)
def test_any_answers_get_thanks_or_the_form_again(send_request, hidden_fields, email, consent, honeypot):
    answers = hidden_fields | {"email": email, "consent_shown": consent, "leave_empty": honeypot}
    status, page = send_request("POST", PAGE, urlencode(answers).encode())
    assert status == 303 or (status == 200 and b'aria-invalid="true"' in page)


def test_metrics_need_the_token(send_request):
    assert {
        send_request("GET", "/metrics", headers={"Authorization": b"Bearer " + value})[0] for value in INVALID_VALUES
    } == {403}
