import base64
import re

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django_otp.oath import totp

from landing.access import password_links, roles
from landing.access.two_factor import SETUP_URL, VERIFY_URL
from landing.api.models import Key
from tests.access.test_invitations import PASSWORD, find_link, set_password
from tests.access.test_routes import urls  # noqa: F401

LEADS = "/admin/leads/lead/"


def sign_in():
    browser = Client()
    assert browser.post("/admin/login/", {"username": "ann", "password": PASSWORD}).status_code == 302
    return browser


def enroll_device(browser, url=SETUP_URL):
    """Return the authenticator's key, and the page with the recovery codes."""
    key = base64.b32decode(re.search(r"data-secret>(\w+)", browser.get(url).text)[1])
    assert "wrong" in browser.post(url, {"code": "12345"}).text
    return key, browser.post(url, {"code": f"{totp(key):06}"})


@pytest.fixture
def ann(db, redis):
    roles.assign_role(user := User.objects.create_user("ann", password=PASSWORD), "Admin")
    return user


def test_a_password_alone_opens_no_screen(urls, ann):  # noqa: F811
    enroll_device(sign_in())
    browser = sign_in()
    for url in set(urls) - {VERIFY_URL}:
        for response in (browser.get(url), browser.post(url)):
            assert response.get("Location", "").startswith(VERIFY_URL), url


def test_an_app_code_works_once_and_guesses_are_throttled(ann, settings):
    key, _ = enroll_device(sign_in())
    code = f"{totp(key, drift=1):06}"
    assert sign_in().post(f"{VERIFY_URL}?next={LEADS}", {"code": f"{code[:3]} {code[3:]}"}).url == LEADS
    settings.OTP_TOTP_THROTTLE_FACTOR = 3600
    assert "wrong" in sign_in().post(VERIFY_URL, {"code": code}).text
    ann.totpdevice_set.update(last_t=-1)
    assert "wrong" in sign_in().post(VERIFY_URL, {"code": code}).text


def test_a_recovery_code_works_once_and_new_ones_replace_it(ann, settings):
    settings.OTP_STATIC_THROTTLE_FACTOR = 0
    first, second, *_ = enroll_device(sign_in())[1].context["codes"]
    browser = sign_in()
    assert browser.post(f"{VERIFY_URL}?next=//elsewhere.example/", {"code": first.upper()}).url == "/admin/"
    assert "wrong" in sign_in().post(VERIFY_URL, {"code": first}).text
    assert "not your password" in browser.post(SETUP_URL, {"new_codes": "", "password": "guess"}).text
    assert len(browser.post(SETUP_URL, {"new_codes": "", "password": PASSWORD}).context["codes"]) == 10
    assert "wrong" in sign_in().post(VERIFY_URL, {"code": second}).text


def test_a_password_reset_still_asks_for_the_code(ann):
    enroll_device(sign_in())
    ann.refresh_from_db()
    assert set_password(find_link(password_links.build_password_url(ann)))[1].request["PATH_INFO"] == VERIFY_URL


def test_an_admin_can_require_it_and_an_open_form_is_kept(ann, administrator):
    browser = sign_in()
    administrator.post("/admin/auth/require-two-factor/", {"required": "1"})
    setup_url = browser.post("/admin/api/key/add/", {"name": "CRM", "scopes": "leads", "csrfmiddlewaretoken": ""}).url
    assert setup_url.startswith(SETUP_URL)
    assert not Key.objects.exists()
    browser.get(enroll_device(browser, setup_url)[1].context["next_url"])
    assert Key.objects.get().name == "CRM"


def test_an_admin_or_the_command_line_can_switch_it_off(ann, administrator):
    for reset in (
        lambda: administrator.post(f"/admin/auth/user/{ann.pk}/reset-two-factor/"),
        lambda: call_command("reset_two_factor", "ann"),
    ):
        enroll_device(lost_phone := sign_in())
        reset()
        assert (lost_phone.get(LEADS).status_code, sign_in().get(LEADS).status_code) == (302, 200)
