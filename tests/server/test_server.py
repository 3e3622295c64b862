"""The web server's handling of bodies, files and headers, over real sockets."""

import random
import socket
from http.client import HTTPResponse
from urllib.parse import urlencode

import pytest
import urllib3

from harness.slow_clients import hold_downloads, hold_posts
from harness.web import DESKTOP, WebVisitor, parse_hidden_fields

SLUG = "large-file"
FILE_CONTENT = "b'%PDF-1.4' + random.Random(0).randbytes(20_000_000)"


@pytest.fixture(scope="module")
def download_path(stack):
    stack.run_python(
        "import random; from django.core.files.base import ContentFile; from harness.campaigns import make_campaign; "
        f"make_campaign({SLUG!r}, file=ContentFile({FILE_CONTENT}, 'large.pdf'))"
    )
    return WebVisitor(stack.url, SLUG).open().submit("first@example.com")


def post_raw(stack, path, framing, body, *, hang_up=False):
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: {DESKTOP}\r\n{framing}\r\n"
    with socket.create_connection(("127.0.0.1", stack.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Type: application/x-www-form-urlencoded\r\n\r\n{body}".encode())
        if hang_up:
            connection.shutdown(socket.SHUT_WR)
        with HTTPResponse(connection) as response:
            response.begin()
            return response.status


def build_form(stack, email):
    return urlencode(parse_hidden_fields(WebVisitor(stack.url, SLUG).open().html) | {"email": email})


def test_a_chunked_form_is_stored_and_a_truncated_one_is_not(stack, download_path):
    path, chunked = f"/{SLUG}/", "Transfer-Encoding: chunked"
    form = build_form(stack, "cut@example.com")
    assert post_raw(stack, path, f"Content-Length: {len(form)}", form[:-1], hang_up=True) == 400
    assert post_raw(stack, path, chunked, f"{len(form):x}\r\n{form}\r\n", hang_up=True) == 400
    form = build_form(stack, "chunked@example.com")
    assert post_raw(stack, path, chunked, f"5\r\n{form[:5]}\r\n{len(form) - 5:x}\r\n{form[5:]}\r\n0\r\n\r\n") == 303
    exported = stack.run_command("export_leads", SLUG, "--held").stdout
    assert ("chunked@example.com" in exported, "cut@" in exported) == (True, False)


@pytest.mark.parametrize("path", [f"/{SLUG}/", "/admin/login/", "/api/v1/decide"])
def test_a_chunked_body_is_refused_at_the_limit(stack, download_path, path):
    assert post_raw(stack, path, "Transfer-Encoding: chunked", f"{2**21:x}\r\n{'a' * (2**20 + 1)}") == 413


def test_a_signed_in_user_can_send_more_than_that(stack):
    headers = stack.sign_in("admin", stack.password)
    token = dict(pair.split("=", 1) for pair in headers["Cookie"].split("; "))["csrftoken"]
    fields = {"csrfmiddlewaretoken": token, "file": ("large.csv", b"id,email\n" * 300_000)}
    url = f"{stack.url}/admin/sales/upload/"
    assert urllib3.request("POST", url, fields=fields, headers=headers, redirect=False, timeout=60).status == 302


def test_pages_submits_and_files_are_served_beside_slow_clients(stack, download_path):
    with hold_downloads(stack.port, download_path, 200), hold_posts(stack.port, f"/{SLUG}/", 200):
        visitor = WebVisitor(stack.url, SLUG).open()
        file = visitor.request("GET", visitor.submit("beside@example.com"))
    assert file.data == b"%PDF-1.4" + random.Random(0).randbytes(20_000_000)
    assert file.headers["Content-Length"] == visitor.request("HEAD", download_path).headers["Content-Length"]
    assert "Traceback" not in stack.log.read_text()


def test_repeated_cookie_headers_are_joined(stack, download_path):
    first = WebVisitor(stack.url, SLUG).open()
    headers = urllib3.HTTPHeaderDict([("Cookie", "other=1"), ("User-Agent", DESKTOP)])
    headers.add("Cookie", first.headers["Cookie"])
    second = urllib3.request("GET", f"{stack.url}/{SLUG}/", headers=headers, timeout=60).data.decode()
    visitor_ids = {parse_hidden_fields(html)["ticket"].split("~")[3] for html in (first.html, second)}
    assert len(visitor_ids) == 1
