from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from landing.rewards import segments, tokens, url_tags

latin_1 = st.text(st.characters(max_codepoint=255))


@pytest.mark.parametrize(
    ("query", "referrer", "source"),
    [
        ("", "", "direct"),
        ("", "https://pages.example.com/other/", "direct"),
        ("", "https://www.google.co.uk/", "search"),
        ("", "https://mail.google.com/", "email"),
        ("", "https://t.co/abc", "social"),
        ("", "https://blog.example.org/post", "referral"),
        ("gclid=abc", "https://www.google.com/", "ads"),
        ("UTM_SOURCE=Google&utm_medium=CPC", "", "ads"),
        ("utm_source=linkedin&utm_medium=cpc", "", "linkedin"),
        ("utm_source=spring-newsletter", "", "email"),
        ("utm_source=anything", "", "other"),
        *(
            ("", f"https://{host}/", "referral")
            for host in ["www.t-online.de", "docs.google.com", "meta.stackexchange.com"]
        ),
        ("", "https://notlinkedin.com/", "referral"),
        ("", "android-app://com.linkedin.android/", "linkedin"),
        ("", "https://l.instagram.com/", "meta"),
        ("", "https://de.search.yahoo.com/", "search"),
        *((f"utm_source=x1&utm_medium={medium}", "", "ads") for medium in ["paidsearch", "retargeting", "banner"]),
        ("utm_medium=email&fbclid=1", "", "email"),
        ("utm_source=facebook_ads", "", "meta"),
        ("utm_source=google-ads", "", "ads"),
        ("utm_source=bing", "", "search"),
        ("utm_source=meta-analysis-blog", "", "other"),
        ("utm_content=x", "https://www.bing.com/", "search"),
    ],
)
def test_sources(query, referrer, source):
    assert segments.classify_source(url_tags.extract_tags(query), referrer, "pages.example.com:8000") == source


@given(st.lists(st.tuples(st.sampled_from(url_tags.NAMES), latin_1)), latin_1)
def test_any_address_gives_a_known_source_and_a_ticket_that_is_safe_anywhere(pairs, referrer):
    kept = url_tags.extract_tags("&".join(f"{name}={value}" for name, value in pairs))
    assert segments.classify_source(kept, referrer) in segments.SOURCES
    token = tokens.AssignmentToken(1, 2, "3.1", "v", "mobile/ads", tokens.PERSON, 1.5, kept)
    assert tokens.parse_token(token.sign(), 1) == token
    assert token.sign().isascii()
    assert not set(token.sign()) & set("\"'<>;, \\\r\n\0")


@given(
    st.dictionaries(
        st.sampled_from(url_tags.NAMES), st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=10)
    )
)
def test_tags_come_back_as_they_were_sent(sent):
    assert url_tags.decode_tags(url_tags.extract_tags(urlencode(sent | {"page": "2"}))) == sent


@pytest.mark.parametrize(
    "query",
    [
        "utm_campaign=spring&amp;utm_source=news",
        "utm_campaign=spring&amp;amp;utm_source=news",
        "utm_campaign=spring&amp%3Butm_source=news",
        "ref=1?utm_campaign=spring?utm_source=news",
        "utm_campaign=spring%26utm_source%3Dnews",
        "utm_campaign=spring&utm_source=news%E2%8",
        "utm_campaign=spring&utm_source=news).",
    ],
)
def test_tags_survive_a_damaged_link(query):
    assert url_tags.decode_tags(url_tags.extract_tags(query)) == {"utm_campaign": "spring", "utm_source": "news"}


def test_after_a_click_within_the_site_the_referrer_has_the_tags():
    arrival = segments.classify_arrival("", "https://www.example.com/?utm_source=linkedin", "www.example.com")
    assert arrival == ("linkedin", "utm_source=linkedin")
