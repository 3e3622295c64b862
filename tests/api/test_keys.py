import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from harness.campaigns import make_campaign
from landing.api import authorization
from landing.api.models import Key, Scope
from tests.api.callers import OPERATIONS, Caller, assert_api_error
from tests.support.staff import signed_in


@pytest.fixture
def forgetful(monkeypatch):
    monkeypatch.setattr(authorization, "CACHE_SECONDS", 0)


def run_api_key_command(*arguments):
    call_command("api_key", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def test_there_is_one_route_for_each_scope():
    assert sorted(scope for _, _, scope in OPERATIONS) == sorted(Scope.values)


@pytest.mark.parametrize(("method", "path", "scope"), OPERATIONS)
def test_a_route_opens_to_its_scope_alone(api, method, path, scope):
    def call_api(caller):
        return caller.send_request(path.lstrip("/"), "{}" if method == "POST" else "", method)

    admin = Caller()
    admin.client = signed_in("Admin")
    revoked = Caller.with_key()
    Key.objects.filter(pk=Key.objects.first().pk).revoke()
    stored = Key.objects.last()
    for outsider in (Caller(), admin, revoked, *map(Caller, [stored.prefix, stored.digest, api.secret + "0", "é\xff"])):
        assert_api_error(call_api(outsider), 401)
    for other in Scope.values:
        response = call_api(Caller.with_key([other]))
        if other == scope:
            assert response.status_code == (422 if method == "POST" else 200)
        else:
            assert_api_error(response, 403)


def test_a_key_for_one_campaign_cannot_reach_or_detect_another(api, campaign):
    other = make_campaign("other")
    make_campaign("draft", status="draft")
    narrow = Caller.with_key(["decide", "leads", "rewards", "figures"], [other])
    assert narrow.request_decision(campaign="other")
    token = api.get_token()
    replies = [narrow.post("decide", campaign=slug, visitor="ann") for slug in ("guide", "draft", "missing")]
    replies += [narrow.get_figures(slug) for slug in ("guide", "missing")]
    replies += [narrow.post("leads", token=token, email="a@example.com")]
    replies += [narrow.post("rewards", token=token, kind="submit")]
    assert_api_error(replies[0], 404)
    assert len({reply.text for reply in replies}) == 1


def test_a_key_that_loses_its_last_campaign_does_not_gain_the_others(campaign):
    narrow = Caller.with_key(["figures"], [make_campaign("other")])
    Key.objects.get().campaigns.clear()
    assert_api_error(narrow.get_figures(), 404)


def test_the_command_makes_lists_and_revokes(campaign, forgetful):
    secret = run_api_key_command("create", "Website", "--scope", "decide", "--campaign", "guide")
    assert secret[12:] not in str(list(Key.objects.values()))
    assert Caller(secret).request_decision()
    assert re.search(rf"{secret[:11]} +Website +decide +guide +\d{{4}}-\S+ +active", run_api_key_command("list"))
    run_api_key_command("revoke", secret[:11])
    assert_api_error(Caller(secret).post("decide"), 401)


@pytest.mark.parametrize(
    "words", ["create A --scope sales --campaign guide", "create A --scope decide --campaign missing", "revoke lg_0"]
)
def test_the_command_refuses(campaign, words):
    with pytest.raises(CommandError):
        run_api_key_command(*words.split())
    assert not Key.objects.exists()


def test_an_admin_sees_a_secret_once_and_revokes_it(campaign, forgetful):
    admin = signed_in("Admin")
    narrow = admin.post("/admin/api/key/add/", {"name": "CRM", "scopes": ["sales"], "campaigns": [campaign.pk]})
    assert "must be for all" in narrow.text
    made = admin.post("/admin/api/key/add/", {"name": "<b>Site", "scopes": ["decide"]})
    assert "no-store" in made["Cache-Control"]
    secret, key = re.search(r"data-secret>(\w+)", made.text)[1], Key.objects.get()
    assert Caller(secret).request_decision()
    for address in ("/admin/api/key/", f"/admin/api/key/{key.pk}/change/"):
        html = admin.get(address).text
        assert "&lt;b&gt;Site" in html
        assert secret not in html
    admin.post(f"/admin/api/key/{key.pk}/revoke/")
    assert_api_error(Caller(secret).post("decide"), 401)
