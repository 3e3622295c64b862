"""The web process's background threads: one flushes the visit buffer, and two refresh the campaign cache."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from landing.serving import visit_buffer
from landing.serving.cache import campaign_cache

logger = logging.getLogger(__name__)

FLUSH_INTERVAL_SECONDS = 0.05  # A killed web process loses at most this interval's visits.
WEIGHTS_INTERVAL_SECONDS = 0.1
CAMPAIGNS_INTERVAL_SECONDS = 0.25


def start_threads() -> None:
    for seconds, function in [
        (FLUSH_INTERVAL_SECONDS, visit_buffer.flush_buffer),
        (WEIGHTS_INTERVAL_SECONDS, campaign_cache.refresh_weights),
        (CAMPAIGNS_INTERVAL_SECONDS, refresh_campaigns),
    ]:
        threading.Thread(target=_run_periodically, args=(seconds, function), name=function.__name__).start()


def refresh_campaigns() -> None:
    campaign_cache.refresh()
    campaign_cache.prerender_pages()


def _run_periodically(seconds: float, function: Callable[[], None]) -> None:
    """Runs in a non-daemon thread, so `function` runs once more at shutdown and the buffer ends empty."""
    is_failing, is_running = False, True
    while is_running:
        time.sleep(seconds)
        is_running = threading.main_thread().is_alive()
        try:
            function()
        except Exception as error:
            if not is_failing:
                logger.warning("%s fails, and will be tried until it works: %r", function.__name__, error)
            is_failing = True
            connection.close()
        else:
            if is_failing:
                logger.info("%s works again", function.__name__)
            is_failing = False
