import pytest


@pytest.mark.parametrize("path", ["/guide/", "/missing/", "/api/v1/decide", "/healthz", "/static/access/icon.svg"])
def test_every_response_has_the_security_headers(campaign, client, settings, path):
    settings.SECURITY_HEADERS = settings.SECURITY_HEADERS | {"Strict-Transport-Security": "max-age=1"}
    headers = client.get(path).headers
    assert headers["Strict-Transport-Security"] == "max-age=1"
    assert (headers["X-Content-Type-Options"], headers["Cross-Origin-Opener-Policy"]) == ("nosniff", "same-origin")
