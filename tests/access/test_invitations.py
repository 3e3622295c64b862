import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from landing.access import roles
from landing.access.views.sign_in import MAX_RESET_MAILS
from landing.jobs.models import Job
from landing.jobs.services import run_job

PASSWORD = "plum gravel ninety"
INVITATION = {"email": "Zoe@example.com", "role": "Editor"}


def find_link(text):
    return re.search(r"/admin/password_reset/[\w-]+/[\w-]+/", text)[0]


def set_password(link, password=PASSWORD):
    """Return the browser that followed `link`, and the page that it ended on."""
    browser = Client()
    path = browser.get(link, follow=True).request["PATH_INFO"]
    return browser, browser.post(path, {"new_password1": password, "new_password2": password}, follow=True)


def test_without_mail_the_admin_copies_a_link_that_works_once(campaign, administrator):
    link = find_link(administrator.post("/admin/auth/user/add/", INVITATION, follow=True).text)
    assert "Invited" in administrator.get("/admin/auth/user/").text
    assert "too short" in set_password(link, "short")[1].text
    browser, _ = set_password(link)
    assert browser.get("/admin/leads/lead/").status_code == 200
    assert roles.get_role(User.objects.get(username="zoe@example.com")) == "Editor"
    assert "expired or was used" in set_password(link, "another password 1")[1].text
    assert "Ask an admin" in Client().get("/admin/password_reset/").text


def test_an_invitation_is_mailed(administrator, inbox, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        administrator.post("/admin/auth/user/add/", INVITATION)
    [(recipients, message)] = inbox.mails
    assert (recipients, message["From"]) == (["Zoe@example.com"], "Acme <hi@example.com>")
    set_password(find_link(message.get_content()))
    assert User.objects.get(email="Zoe@example.com").check_password(PASSWORD)


@pytest.mark.parametrize(
    "fields", [{"role": "Viewer"}, INVITATION | {"password1": PASSWORD}, INVITATION | {"username": "ADMIN"}]
)
def test_an_incomplete_or_duplicate_user_is_refused(administrator, fields):
    assert administrator.post("/admin/auth/user/add/", fields).context["adminform"].form.errors


def test_a_deactivated_users_link_is_dead(administrator):
    link = find_link(administrator.post("/admin/auth/user/add/", INVITATION, follow=True).text)
    User.objects.filter(email="Zoe@example.com").update(is_active=False)
    assert "expired or was used" in set_password(link)[1].text


def test_a_forgotten_password_is_reset_by_mail_and_reveals_no_account(redis, inbox, editor):
    User.objects.filter(pk=editor.user.pk).update(email="ed@example.com")
    accounts = ["nobody", *[" ED@example.com"] * (MAX_RESET_MAILS + 1)]
    pages = {Client().post("/admin/password_reset/", {"account": account}).text for account in accounts}
    assert (len(pages), Job.objects.count()) == (1, MAX_RESET_MAILS)
    run_job(Job.objects.first().pk, 0)
    set_password(find_link(inbox.mails[0][1].get_content()))
    assert User.objects.get(pk=editor.user.pk).check_password(PASSWORD)
    assert editor.get("/admin/password_change/").status_code == 302
