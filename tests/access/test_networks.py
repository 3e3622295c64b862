from ipaddress import ip_network

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from landing.access import lockout, networks
from landing.access.networks import resolve_client
from landing.access.proxy_detection import MIN_REQUESTS
from tests.support.visitors import Visitor

CLIENT, CDN, GATEWAY = "203.0.113.7", "198.51.100.1", "172.17.0.1"
PASSWORD = "plum gravel ninety"


@pytest.mark.parametrize(
    ("listed", "peer", "forwarded", "expected"),
    [
        ([], CLIENT, "", (CLIENT, None)),
        ([], "127.0.0.1", "", ("127.0.0.1", None)),
        ([], "127.0.0.1", CLIENT, (CLIENT, None)),
        ([], "::ffff:127.0.0.1", f"{CLIENT}:4711", (CLIENT, None)),
        ([], "::1", "[2001:db8::1:2]:4711", ("2001:db8::/64", None)),
        ([], GATEWAY, CLIENT, (CLIENT, GATEWAY)),
        ([], CDN, CLIENT, (CLIENT, CDN)),
        ([], "127.0.0.1", f"{CLIENT}, {CDN}", (CLIENT, CDN)),
        ([CDN], "127.0.0.1", f"{CLIENT}, {CDN}", (CLIENT, None)),
        ([CDN], GATEWAY, CLIENT, (CLIENT, GATEWAY)),
        (["172.16.0.0/12"], GATEWAY, f"192.0.2.9, {CLIENT}", (CLIENT, None)),
        (["172.16.0.0/12"], CLIENT, "192.0.2.9", (CLIENT, None)),
    ],
)
def test_the_client_is_found_behind_listed_and_unlisted_proxies(settings, listed, peer, forwarded, expected):
    settings.TRUSTED_PROXIES = [ip_network(text) for text in listed]
    assert resolve_client({"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded}) == expected


def test_the_network_is_unknown_behind_a_proxy_that_forwards_no_address(settings):
    assert resolve_client({"REMOTE_ADDR": GATEWAY, "HTTP_VIA": "1.1 proxy"}) == (None, GATEWAY)
    assert resolve_client({"REMOTE_ADDR": CLIENT, "HTTP_VIA": "1.1 proxy"}) == (CLIENT, None)
    settings.SITE_URL = "http://pages.example.com"
    assert resolve_client({"REMOTE_ADDR": "127.0.0.1"}) == (None, "127.0.0.1")


@given(st.text() | st.lists(st.ip_addresses().map(str) | st.text(":[], .1")).map(",".join))
def test_any_forwarded_header_gives_a_short_key(forwarded):
    assert len(resolve_client({"REMOTE_ADDR": "127.0.0.1", "HTTP_X_FORWARDED_FOR": forwarded})[0]) <= 64


def sign_in(username, password, **meta):
    return Client(**meta).post("/admin/login/", {"username": username, "password": password}).status_code


@pytest.mark.parametrize("proxy", ["127.0.0.1", GATEWAY, CDN])
def test_failures_behind_a_proxy_do_not_lock_out_a_colleague(db, proxy):
    User.objects.create_superuser("admin", password=PASSWORD)
    statuses = [sign_in("admin", "wrong", REMOTE_ADDR=proxy, HTTP_X_FORWARDED_FOR=CLIENT) for _ in range(10)]
    assert statuses[-2:] == [200, 429]
    assert sign_in("admin", PASSWORD, REMOTE_ADDR=proxy, HTTP_X_FORWARDED_FOR="192.0.2.2") == 302


def test_with_no_forwarded_address_failures_count_by_username(db):
    User.objects.create_superuser("admin", password=PASSWORD)
    proxy = {"REMOTE_ADDR": GATEWAY, "HTTP_VIA": "1.1 proxy"}
    assert [sign_in("eve", "wrong", **proxy) for _ in range(10)][-1] == 429
    assert sign_in("admin", PASSWORD, **proxy) == 302


def test_a_changing_forwarded_address_gives_a_bounded_number_of_guesses(db, monkeypatch):
    monkeypatch.setattr(lockout, "MAX_UNVERIFIED_FAILURES", 5)
    statuses = [sign_in("admin", "wrong", REMOTE_ADDR=CLIENT, HTTP_X_FORWARDED_FOR=f"192.0.2.{n}") for n in range(16)]
    assert statuses == [200] * 14 + [429] * 2


def test_the_status_page_names_the_setting_once_visitors_come_through_an_unlisted_proxy(campaign, admin_client):
    networks.recent_samples.clear()
    assert "LEADGEN_TRUSTED_PROXIES" not in admin_client.get("/admin/status/").text
    for number in range(MIN_REQUESTS):
        Visitor(campaign, REMOTE_ADDR=GATEWAY, HTTP_X_FORWARDED_FOR=f"192.0.2.{number}").open()
    page = admin_client.get("/admin/status/").text
    networks.recent_samples.clear()
    assert GATEWAY in page and "LEADGEN_TRUSTED_PROXIES" in page
