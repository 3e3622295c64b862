"""The files in deploy/, and the service URLs that operators paste."""

import shutil
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import urllib3
from redis.connection import parse_url

from harness.certificates import create_certificate
from harness.stack import CHECKOUT, find_free_port, wait_until
from leadgen.home import env, read_service_url

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
POLICY = "script-src " + "https://tags.example.com " * 2000


@pytest.mark.parametrize(
    ("typed", "password"), [("a/b+c=", "a/b+c="), ("12/34", "12/34"), ("p@ss#w?rd:[", "p@ss#w?rd:["), ("a%2Fb", "a/b")]
)
def test_a_password_works_as_pasted_or_escaped(monkeypatch, typed, password):
    monkeypatch.setenv("DATABASE_URL", f"postgres://leadgen:{typed}@db:5433/site?sslmode=require")
    monkeypatch.setenv("REDIS_URL", f"redis://:{typed}@cache/1")
    database = env.db_url_config(read_service_url("DATABASE_URL"))
    assert [database[name] for name in ("PASSWORD", "HOST", "PORT", "NAME")] == [password, "db", 5433, "site"]
    assert parse_url(read_service_url("REDIS_URL")) == {"password": password, "host": "cache", "db": 1}


def test_an_at_sign_in_the_query_is_no_password(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", url := "postgres://db:5432/site?user=ann@example")
    assert read_service_url("DATABASE_URL") == url


class LargeHeaderHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed.")
def test_nginx_passes_large_headers_both_ways(tmp_path):
    certificate, key = create_certificate(tmp_path)
    upstream, port = HTTPServer(("127.0.0.1", 0), LargeHeaderHandler), find_free_port()
    config = (CHECKOUT / "deploy/nginx.conf").read_text()
    for shipped, local in {
        ":8000": f":{upstream.server_port}",
        "listen 80": f"listen 127.0.0.1:{find_free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/pages.example.com/fullchain.pem": certificate,
        "/etc/letsencrypt/live/pages.example.com/privkey.pem": key,
    }.items():
        config = config.replace(shipped, str(local))
    paths = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {paths} {config} }}"
    )
    pool = urllib3.PoolManager(ssl_context=ssl.create_default_context(cafile=certificate), retries=False, timeout=60)

    def fetch_page():
        with suppress(urllib3.exceptions.NewConnectionError):
            return pool.request("GET", f"https://localhost:{port}/?{'q' * 12_000}", headers={"Cookie": "c" * 12_000})

    threading.Thread(target=upstream.handle_request, daemon=True).start()
    with upstream, subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            response = wait_until(fetch_page)
        finally:
            nginx.terminate()
    assert (response.status, response.headers["Content-Security-Policy"].strip()) == (200, POLICY.strip())
