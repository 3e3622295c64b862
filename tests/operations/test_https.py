"""`up --domain` with a real Caddy and a local ACME authority."""

import re
import ssl
from contextlib import suppress
from urllib.parse import urlencode

import pytest
import urllib3
from bs4 import BeautifulSoup

from harness import acme
from harness.stack import Stack, find_free_port, wait_until
from harness.web import DESKTOP, parse_hidden_fields
from landing.operations import domains

pytestmark = pytest.mark.end_to_end

DOMAIN, CAMPAIGN_HOST, MISPLACED_HOST = "pages.leadgen.test", "offer.leadgen.test", "elsewhere.leadgen.test"
# The site's own DNS checks must not reach a real resolver either.
SITECUSTOMIZE = f"""
import socket
resolve = socket.getaddrinfo
records = {{{DOMAIN!r}: "127.0.0.1", {CAMPAIGN_HOST!r}: "127.0.0.1", {MISPLACED_HOST!r}: "192.0.2.1"}}
socket.getaddrinfo = lambda host, *rest, **options: resolve(records.get(host, host), *rest, **options)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not acme.IS_INSTALLED:
        pytest.skip("pebble is not installed.")
    directory = tmp_path_factory.mktemp("https")
    (directory / "sitecustomize.py").write_text(SITECUSTOMIZE)
    with acme.run_acme_server(directory) as settings:
        site = Stack(directory / "home", PYTHONPATH=str(directory), **settings)
        site.https_port, site.acme_log = int(settings["LEADGEN_HTTPS_PORT"]), directory / "pebble.log"
        try:
            site.start("--domain", f"https://{DOMAIN.upper()}/")
            site.run_python(
                "from harness.campaigns import make_campaign; "
                f"make_campaign('offer', host={CAMPAIGN_HOST!r}); make_campaign('other', host={MISPLACED_HOST!r})"
            )
            yield site
        finally:
            site.stop()


def send_request(site, host, path, fields=None, **headers):
    """Send an HTTPS request for `host`, and verify its certificate."""
    context = ssl.create_default_context(cafile=site.environment["LEADGEN_ACME_CA_FILE"])
    authority = f"{host}:{site.https_port}"
    headers |= {"Host": authority, "Origin": f"https://{authority}", "User-Agent": DESKTOP}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    options = {"server_hostname": host, "ssl_context": context, "retries": False, "timeout": 60}
    with urllib3.HTTPSConnectionPool("127.0.0.1", site.https_port, **options) as pool:
        return pool.urlopen("POST" if fields else "GET", path, fields and urlencode(fields), headers, redirect=False)


def wait_for_page(site, host, path):
    def fetch_page():
        with suppress(urllib3.exceptions.SSLError):
            return send_request(site, host, path)

    return wait_until(fetch_page)


def test_the_domain_and_a_campaigns_host_name_are_served_with_certificates(site):
    assert wait_for_page(site, DOMAIN, "/whitepaper/").status == 200
    page = wait_for_page(site, CAMPAIGN_HOST, "/")
    assert "max-age=" in page.headers["Strict-Transport-Security"]
    assert "Secure" in page.headers["Set-Cookie"]
    fields = parse_hidden_fields(page.data.decode()) | {"email": "ann@example.com"}
    assert send_request(site, CAMPAIGN_HOST, "/", fields).status == 303
    assert f"https://{DOMAIN}:{site.https_port}/admin/" in site.log.read_text()

    url = f"http://127.0.0.1:{site.environment['LEADGEN_HTTP_PORT']}/whitepaper/?utm_source=x"
    location = urllib3.request("GET", url, headers={"Host": DOMAIN}, redirect=False).headers["Location"]
    assert location == f"https://{DOMAIN}:{site.https_port}/whitepaper/?utm_source=x"


def test_the_admin_says_what_is_in_order_and_what_to_do(site):
    login = wait_for_page(site, DOMAIN, "/admin/login/")
    fields = parse_hidden_fields(login.data.decode()) | {"username": "admin", "password": site.password}
    response = send_request(site, DOMAIN, "/admin/login/", fields, Cookie=login.headers["Set-Cookie"])
    cookie = re.search(r"sessionid=\w+(?=;[^,]*,[^,]*Secure)", response.headers["Set-Cookie"])[0]

    def read_reports():
        page = BeautifulSoup(send_request(site, DOMAIN, "/admin/domains/", Cookie=cookie).data, "html.parser")
        reports = {card["data-host"]: card.get_text(" ", strip=True) for card in page.select("[data-host]")}
        return "HTTPS works" in reports[DOMAIN] and "Checking" not in str(reports) and reports

    reports = wait_until(read_reports)
    assert "HTTPS works" in reports[CAMPAIGN_HOST]
    assert "points to 192.0.2.1" in reports[MISPLACED_HOST]
    assert f"CNAME record from {MISPLACED_HOST} to {DOMAIN}" in reports[MISPLACED_HOST]
    status_page = send_request(site, DOMAIN, "/admin/status/", Cookie=cookie).data.decode()
    assert f"{MISPLACED_HOST} has no working HTTPS" in status_page
    assert "LEADGEN_TRUSTED_PROXIES" not in status_page


def test_no_certificate_is_requested_for_a_foreign_name(site):
    wait_for_page(site, CAMPAIGN_HOST, "/")
    with pytest.raises(urllib3.exceptions.SSLError):
        send_request(site, "stranger.leadgen.test", "/")
    assert set(re.findall(r"\w+\.leadgen\.test", site.acme_log.read_text())) == {DOMAIN, CAMPAIGN_HOST}
    assert send_request(site, DOMAIN, f"/.tls-permission/guess?domain={CAMPAIGN_HOST}").status == 404


@pytest.mark.parametrize(
    ("addresses", "advice"), [(set(), "add an A record"), ({"192.0.2.1"}, "points to this server's public IP address")]
)
def test_advice_for_a_domain_without_a_certificate(settings, monkeypatch, addresses, advice):
    settings.SITE_URL, settings.HTTPS_PORT = f"https://{DOMAIN}", find_free_port()
    monkeypatch.setattr(domains, "_resolve_host", lambda host: addresses)
    status = domains.check_host(DOMAIN)
    assert (advice in status.advice, status.points_here, status.expires_at) == (True, False, None)
