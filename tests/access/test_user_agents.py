import pytest

from harness.web import DESKTOP
from landing.access.user_agents import CRAWLER, detect_device, is_prefetch

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"


@pytest.mark.parametrize(
    ("user_agent", "expected"),
    [
        (DESKTOP, "desktop"),
        ("Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", "desktop"),
        ("[FBAN/FB4A;FBAV/450.0.0.0;FBLC/en_US;]", "mobile"),
        *(
            (f"{IPHONE} {app}", "mobile")
            for app in ["[LinkedInApp]/9.30", "Instagram 350.0", "[Pinterest/iOS]", "GSA/330"]
        ),
        ("Mozilla/4.0 (compatible; ms-office; MSOffice 16)", CRAWLER),
        ("aws-sdk-go/1.44", CRAWLER),
        ("SomeFeedReader/2.1", CRAWLER),
        ("Mozilla/5.0", CRAWLER),
        (f"{DESKTOP} Snap URL Preview Service; bot; Snapchat/1", CRAWLER),
    ],
)
def test_only_browsers_count(user_agent, expected):
    assert detect_device({"HTTP_USER_AGENT": user_agent}) == expected


def test_a_thumbnail_request_is_a_prefetch():
    assert is_prefetch({"HTTP_X_PURPOSE": "preview"}) and not is_prefetch({})
