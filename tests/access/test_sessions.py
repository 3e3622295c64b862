"""What happens to sessions, and to forms that are submitted without one."""

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from landing.access import pending_forms, roles
from landing.api.models import Key
from landing.jobs.models import Job
from tests.support.staff import signed_in

PASSWORD = "plum gravel ninety"
NEW_KEY = "/admin/api/key/add/"
KEY_FIELDS = {"name": "Zoë's CRM", "scopes": ["decide", "leads"]}


def get_hidden_fields(response):
    inputs = BeautifulSoup(response.text, "html.parser").select("input[type=hidden][name]")
    return {each["name"]: [other["value"] for other in inputs if other["name"] == each["name"]] for each in inputs}


def sign_in(browser, page, username="ann"):
    fields = get_hidden_fields(page) | {"username": username, "password": PASSWORD}
    return browser.post(page.wsgi_request.get_full_path(), fields, follow=True)


@pytest.fixture
def browser(campaign):
    """A browser in which `ann` is signed in, with the CSRF token of an open form as `.token`."""
    for username in ("ann", "bo"):
        roles.assign_role(User.objects.create_user(username, password=PASSWORD), "Admin")
    browser = Client(enforce_csrf_checks=True, HTTP_ORIGIN="http://testserver")
    sign_in(browser, browser.get("/admin/", follow=True))
    browser.token = {"csrfmiddlewaretoken": get_hidden_fields(browser.get(NEW_KEY))["csrfmiddlewaretoken"][0]}
    return browser


def submit_without_session(browser, path, fields, **options):
    Session.objects.all().delete()
    return browser.post(path, fields | browser.token, follow=True, **options)


def test_a_form_is_saved_once_after_the_next_sign_in(browser):
    login_page = submit_without_session(browser, NEW_KEY, KEY_FIELDS)
    assert "What you just sent is kept" in login_page.text
    assert not Key.objects.exists()
    resume_url = sign_in(browser, login_page).redirect_chain[0][0]
    assert browser.get(resume_url).status_code == 200
    assert Key.objects.values("name", "scopes").get() == KEY_FIELDS


def test_an_export_starts_after_the_sign_in_with_its_filters(browser):
    login_page = submit_without_session(browser, "/admin/leads/lead/export/?q=ann", {"format": "csv"})
    redirects = sign_in(browser, login_page).redirect_chain
    assert redirects[-1][0] == Job.objects.get().get_absolute_url()
    assert Job.objects.get().arguments["query"] == {"q": "ann"}
    assert browser.get(redirects[0][0]).url == "/admin/"


def test_another_users_sign_in_does_not_submit_the_form(browser):
    assert "was not saved" in sign_in(browser, submit_without_session(browser, NEW_KEY, KEY_FIELDS), "bo").text
    assert not Key.objects.exists()


def test_passwords_are_not_stored_and_dropped_files_are_named(browser):
    fields = {"old_password": "secret", "file": SimpleUploadedFile("guide.pdf", bytes(2**21))}
    login_page = submit_without_session(browser, "/admin/password_change/", fields)
    assert "secret" not in str(Session.objects.get().get_decoded())
    assert "Upload again: guide.pdf" in sign_in(browser, login_page).text


def test_a_stranger_cannot_fill_the_session_table(browser, monkeypatch):
    monkeypatch.setattr(pending_forms, "MAX_SESSIONS", 0)
    del browser.cookies[pending_forms.USER_COOKIE]
    submit_without_session(browser, NEW_KEY, KEY_FIELDS)
    assert not Session.objects.exists()


def test_a_form_from_before_a_sign_in_in_another_tab_can_be_sent_again(browser):
    Session.objects.all().delete()
    sign_in(browser, browser.get("/admin/", follow=True))
    foreign = browser.post(NEW_KEY, KEY_FIELDS | browser.token, HTTP_ORIGIN="https://elsewhere.example")
    assert (foreign.status_code, get_hidden_fields(foreign)) == (403, {})
    refusal = browser.post(NEW_KEY, KEY_FIELDS | browser.token)
    assert not Key.objects.exists()
    browser.post(NEW_KEY, get_hidden_fields(refusal))
    assert Key.objects.values("name", "scopes").get() == KEY_FIELDS


def test_reloading_a_new_keys_page_shows_the_same_key(browser):
    pages = [browser.post(NEW_KEY, KEY_FIELDS | browser.token) for _ in range(2)]
    assert pages[0].context["secret"] == pages[1].context["secret"]
    assert pages[0].context["secret"].startswith(Key.objects.get().prefix)
    browser.post(NEW_KEY, KEY_FIELDS | get_hidden_fields(browser.get(NEW_KEY)))
    assert Key.objects.count() == 2


def test_switching_sign_in_off_and_on_ends_the_session(db):
    admin, editor = signed_in("Admin"), signed_in("Editor")
    fields = {"username": "editor", "role": "Editor"}
    for is_active in ({}, {"is_active": "on"}):
        assert admin.post(f"/admin/auth/user/{editor.user.pk}/change/", fields | is_active).status_code == 302
    assert editor.get("/admin/password_change/").status_code == 302
    assert admin.get("/admin/password_change/").status_code == 200
