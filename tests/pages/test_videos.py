import pytest

from landing.pages import rendering
from landing.pages.videos import find_player
from tests.support.admin_browser import SITE_URL
from tests.support.pages import make_revision, make_section, open_document

YOUTUBE = "https://www.youtube-nocookie.com/embed/abcDEF_12-3?autoplay=1&rel=0"


@pytest.mark.parametrize(
    "url, expected",
    [
        ("https://www.youtube.com/watch?app=desktop&v=abcDEF_12-3&t=5s", YOUTUBE),
        ("https://youtu.be/abcDEF_12-3?si=x", YOUTUBE),
        ("https://m.youtube.com/shorts/abcDEF_12-3", YOUTUBE),
        ("https://vimeo.com/123", "https://player.vimeo.com/video/123?autoplay=1&dnt=1"),
        ("https://vimeo.com/123/ab12", "https://player.vimeo.com/video/123?autoplay=1&dnt=1&h=ab12"),
        ("https://team.wistia.com/medias/abcde12345", "https://fast.wistia.net/embed/iframe/abcde12345?autoPlay=true"),
        ("https://www.youtube.com/@channel", None),
        ("https://notyoutube.com/watch?v=abcDEF_12-3", None),
        ("https://example.com/vimeo.com/123", None),
    ],
)
def test_a_copied_url_gives_its_player(url, expected):
    assert getattr(find_player(url), "url", None) == expected


@pytest.mark.parametrize("tags", ["", "<script>1</script>"])
def test_nothing_is_loaded_from_the_provider_until_the_click(chromium, page, client, tags):
    revision = make_revision(sections=[make_section("video", video_url="youtu.be/abcDEF_12-3")])
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_document(page, client, rendering.render_landing_page(revision, "", tags=tags))
    page.get_by_label("Play the video").hover()
    assert all(url.startswith(SITE_URL) for url in urls)
    with page.expect_response(YOUTUBE):  # route_to_client answers for the provider.
        page.get_by_label("Play the video").click()
