import json

import pytest

from landing.api import limits
from landing.api.models import Key
from landing.rewards import tokens
from landing.rewards.models import Reward
from tests.api.callers import assert_api_error
from tests.support.staff import signed_in

POSTS = ("decide", "leads", "rewards", "sales")
NOT_JSON = [
    b"{",
    b"a=1",
    b"\xff\xfe",
    b'{"a": NaN}',
    b'{"a": "\\ud800"}',
    b"[" * 100_000,
    b'{"a":' + b"9" * 9000 + b"}",
]
NOT_A_CALL = [b"", b"null", b"[]", b"1", b'"text"', b"{}", b'{"body": {}}', b'{"a": 1e999}']


@pytest.mark.parametrize("path", POSTS)
def test_a_body_that_cannot_be_used_is_refused(api, path):
    for body in NOT_JSON:
        assert_api_error(api.send_request(path, body), 400)
    for body in NOT_A_CALL:
        assert_api_error(api.send_request(path, body), 422)
    assert_api_error(api.send_request(path, b" " * (limits.MAX_BODY + 1)), 413)
    for length in ("-1", "x", "9" * 5000):
        assert_api_error(api.send_request(path, b"{}", CONTENT_LENGTH=length), 413)
    many = json.dumps({f"{'x' * 300}{number}": 0 for number in range(2000)})
    assert len(assert_api_error(api.send_request(path, many), 422)) == limits.MAX_DETAILS


@pytest.mark.parametrize("visitor", ["", "a~b", "a b", "é", "a\n", "a" * 101, 7, None])
def test_a_visitor_id_must_fit_in_a_token(api, visitor):
    assert assert_api_error(api.post("decide", campaign="guide", visitor=visitor), 422) == ["visitor"]


def test_a_forged_token_earns_nothing(api, campaign):
    token = api.get_token()
    for forged in ["", "~", "٣~", "9" * 3000, token[:-1], token + "é", token.replace("ann", "bob"), f"9{token}"]:
        assert assert_api_error(api.post("rewards", token=forged, kind="submit"), 422) == ["token"]
    of_deleted = tokens.parse_token(token, campaign.pk)._replace(revision=10**6).sign()
    assert_api_error(api.post("rewards", token=of_deleted, kind="submit"), 404)
    assert not Reward.objects.exists()


def test_a_wrong_address_method_or_host_has_the_same_shape(api):
    for path in ("", "nothing", "decide/", "../v2/decide"):
        assert_api_error(api.send_request(path, "", "GET"), 404)
    for slug in ("%00", "%ff", "a" * 61):
        assert assert_api_error(api.get_figures(slug), 422) == ["campaign"]
    wrong_method = api.send_request("decide", "", "GET")
    assert_api_error(wrong_method, 405)
    assert wrong_method["Allow"] == "POST"
    assert_api_error(api.send_request("decide", "{}", HTTP_HOST="elsewhere.example"), 400)


def test_the_key_screens_refuse_bad_input(campaign):
    admin = signed_in("Admin")
    good = {"name": "Site", "scopes": "decide"}
    for bad in [{"name": "a\0"}, {"name": "a" * 101}, {"scopes": "all"}, {"campaigns": "x"}, {"campaigns": "9" * 30}]:
        assert admin.post("/admin/api/key/add/", good | bad).context["form"].errors
    assert not Key.objects.exists()
    assert admin.get(f"/admin/api/key/{'9' * 30}/change/").status_code == 404
