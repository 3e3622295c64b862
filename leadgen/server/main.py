"""The target that granian loads."""

import gc
import resource
from contextlib import closing, suppress

import django
from django.db import connection

# Lazy, because they need the apps loaded.
lazy from landing.access import user_agents
lazy from landing.alerts import watchdog
lazy from landing.rewards import referrers
lazy from landing.serving import threads
lazy from leadgen.server.application import Application

MAX_OPEN_FILES = 65_536  # The usual soft limit of 1,024 would be reached by 500 slow downloads.
GC_THRESHOLD = 3000  # new objects

django.setup(set_prefix=False)

soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
with suppress(ValueError, OSError):
    ceiling = MAX_OPEN_FILES if hard_limit == resource.RLIM_INFINITY else min(hard_limit, MAX_OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, ceiling), hard_limit))

application = Application()
# Each of these takes a tenth of a second or more the first time, and would hold up the event loop.
user_agents.detect_device({"HTTP_USER_AGENT": "Mozilla/5.0 (X11) Gecko/20100101"})
referrers.classify_host("example.com")
with suppress(Exception), closing(connection):  # A thread repeats it, and logs a failure.
    threads.refresh_campaigns()
# A collection stops every request, and takes 40 ms or more at the threshold that suits the workers.
gc.freeze()
gc.set_threshold(GC_THRESHOLD)
threads.start_threads()
watchdog.start_watchdog()
