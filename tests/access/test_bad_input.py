"""Oversized, malformed and forged input to the admin's forms gets a refusal, never a 500."""

from unittest.mock import ANY

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import get_resolver
from django.utils.regex_helper import normalize

from landing.access import middleware
from landing.campaigns.models import Campaign
from landing.console.campaigns.views.common import SETTINGS_TABS
from tests.access.test_routes import list_routes
from tests.support.admin_forms import CAMPAIGNS_PATH, AdminForm
from tests.support.staff import signed_in

INVALID_VALUES = ["a\0b", "x" * 30_000, "9" * 30, "nan", "http://[", "(" * 1900]
LEADS, DELIVERIES, USERS = "/admin/leads/lead/", "/admin/delivery/delivery/", "/admin/auth/user/"


@pytest.fixture
def administrator(campaign):
    return signed_in("Admin")


@pytest.mark.parametrize("screen", ["create", "variant", *SETTINGS_TABS])
def test_a_campaigns_form_with_invalid_input_in_every_field_comes_back_with_a_message(administrator, campaign, screen):
    paths = {"create": f"{CAMPAIGNS_PATH}add/", "variant": campaign.variants.first().get_absolute_url()}
    form = AdminForm(administrator, paths.get(screen, f"{CAMPAIGNS_PATH}{campaign.pk}/settings/{screen}/"))
    before = Campaign.objects.values().get()
    for text in INVALID_VALUES:
        assert not form.save(**dict.fromkeys(form.values, text))
        assert form.errors
    assert Campaign.objects.values().get() == before | {"cache_version": ANY}


def fill_fields(*names, **fixed):
    return lambda text: dict.fromkeys(names, text) | fixed


OTHER_FORMS = {
    f"{LEADS}person/": fill_fields("email", erase="", sure="on"),
    f"{LEADS}review/": fill_fields("lead", decision="spam"),
    f"{LEADS}review/?source=ads": fill_fields("all_up_to", decision="spam"),
    f"{LEADS}export/": fill_fields("format"),
    DELIVERIES: fill_fields("_selected_action", action="resend_selected", index=0),
    "/admin/mail/": fill_fields("host", "port", "security", "username", "password", "sender", "recipient"),
    "/admin/password_reset/": fill_fields("account"),
    "/admin/account/two-factor/": fill_fields("code"),
    f"{CAMPAIGNS_PATH}{{campaign}}/delete/": fill_fields("address"),
    f"{USERS}add/": fill_fields("username", "email", "password1", "password2", "role"),
    f"{USERS}{{user}}/change/": fill_fields("username", "first_name", "email"),
    f"{USERS}{{user}}/password/": fill_fields("password1", password2="another"),
    "/admin/password_change/": fill_fields("old_password", "new_password1", "new_password2"),
    "/admin/api/key/add/": fill_fields("name", "scopes", "campaigns"),
    "/admin/simulate/{campaign}/": fill_fields("visitors", "rate-a", "rate-b"),
    "/admin/login/": fill_fields("username", "next", password="wrong"),
}


@pytest.mark.parametrize("path", OTHER_FORMS)
def test_invalid_input_in_the_other_forms(administrator, campaign, path):
    Campaign.objects.update(is_demo=True)
    address = path.format(campaign=campaign.pk, user=administrator.user.pk)
    assert {administrator.post(address, OTHER_FORMS[path](text)).status_code for text in INVALID_VALUES} <= {
        200,
        302,
        400,
    }
    assert (User.objects.count(), Campaign.objects.get().is_deleting) == (1, False)


@pytest.mark.parametrize(
    "path, name", [(CAMPAIGNS_PATH, "page"), (LEADS, "p"), (DELIVERIES, "lead__campaign__id__exact"), (USERS, "q")]
)
def test_invalid_input_in_a_lists_address(administrator, path, name):
    assert {administrator.get(path, {name: text}).status_code for text in INVALID_VALUES} <= {200, 302, 400}


def test_an_overlong_id_in_any_address_finds_nothing(administrator):
    for regex, _ in list_routes(get_resolver().url_patterns):
        template, names = normalize(regex)[0]
        if names and "password_reset" not in template:
            address = "/" + template % dict.fromkeys(names, "9" * 30)
            assert {administrator.get(address).status_code, administrator.post(address).status_code} <= {
                302,
                403,
                404,
                405,
            }, address


@pytest.mark.parametrize(
    "path, name",
    [(f"{CAMPAIGNS_PATH}add/", "file"), (f"{CAMPAIGNS_PATH}images/logo/", "logo"), ("/admin/sales/upload/", "file")],
)
def test_a_broken_upload_is_refused(administrator, path, name):
    def post_file(filename, content, end=b"\r\n--edge--", kind="multipart/form-data; boundary=edge"):
        head = f'--edge\r\nContent-Disposition: form-data; name="{name}"; filename="{filename}"\r\n\r\n'
        return administrator.generic("POST", path, head.encode() + content + end, kind)

    replies = [
        post_file("empty.pdf", b""),
        post_file("cut-off.png", b"\x89PNG\r\n\x1a\n", end=b""),
        post_file("../../a\0" + "é" * 300 + ".xlsx", b"PK\x03\x04\xff"),
        post_file("a.pdf", b"%PDF-", kind="multipart/form-data"),
    ]
    replies = [administrator.get(reply.url) if reply.status_code == 302 else reply for reply in replies]
    assert {reply.status_code for reply in replies} <= {200, 400, 404}
    assert Campaign.objects.count() == 1


def test_a_large_body_is_refused_unread_and_an_outsiders_much_sooner(administrator, client):
    def post_with_length(browser, path, length):
        return browser.post(path, {"name": ""}, CONTENT_LENGTH=str(length)).status_code

    assert post_with_length(client, "/admin/login/", middleware.MAX_ANONYMOUS_BODY_BYTES + 1) == 413
    assert post_with_length(administrator, f"{CAMPAIGNS_PATH}add/", middleware.MAX_STAFF_BODY_BYTES + 1) == 413
    assert (
        administrator.post(f"{CAMPAIGNS_PATH}add/", {"name": "x" * middleware.MAX_ANONYMOUS_BODY_BYTES}).status_code
        == 200
    )


def test_a_forged_form_and_a_missing_right_are_explained(administrator, campaign):
    forger = Client(enforce_csrf_checks=True)
    forger.cookies = administrator.cookies
    forged = forger.post(f"{CAMPAIGNS_PATH}{campaign.pk}/do/archive/")
    assert (forged.status_code, Campaign.objects.get().status) == (403, "live")
    assert "This form is out of date" in forged.text
    assert "Your role does not allow this" in signed_in("Viewer").get(LEADS).text
