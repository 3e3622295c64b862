import shutil
import subprocess

import pytest

from harness.campaigns import make_campaign
from harness.stack import Stack, is_redis_ready, wait_until
from harness.web import DESKTOP
from landing.core import redis_store
from landing.serving import bursts, visit_buffer
from landing.serving.cache import campaign_cache
from leadgen.launcher import redis_server
from tests.support.staff import signed_in


@pytest.fixture(scope="session")
def redis_process():
    """The private Redis, as `up` starts it."""
    with subprocess.Popen(redis_server.build_command(), stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: is_redis_ready(redis_store.get_client()))
        yield process
        process.kill()


@pytest.fixture
def redis(redis_process):
    """An empty Redis, and a web process that remembers nothing."""
    visit_buffer.flush_buffer()
    campaign_cache.__init__()
    bursts.clear_windows()
    redis_store.get_client().flushall()
    return redis_store.get_client()


@pytest.fixture
def campaign(db, redis):
    return make_campaign()


@pytest.fixture
def editor(db):
    return signed_in("Editor")


@pytest.fixture
def administrator(db):
    return signed_in("Admin")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """A running product that tests share: use campaigns of your own, and leave its processes alone."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop running in this thread.
        # With no program on PATH, Playwright uses its own, from `playwright install chromium`.
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(chromium):
    """A browser tab. It has an ordinary User-Agent, since headless Chromium's own is on the crawler list."""
    context = chromium.new_context(user_agent=DESKTOP, viewport={"width": 1360, "height": 900})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
