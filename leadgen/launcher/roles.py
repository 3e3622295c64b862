"""What each role runs. Any number of each may run, on any number of machines."""

import gc
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from importlib import import_module

import django
from django.core.management import call_command
lazy from granian import Granian
lazy from granian.constants import HTTPModes, Loops
lazy from granian.log import LogLevels
lazy from granian.server.mp import WorkerProcess

lazy from landing.core.celery import app

# What two or more roles would each import, beyond the apps and their tasks.
_SHARED_MODULES = (
    *("celery.apps.beat", "celery.apps.worker", "celery.worker.consumer", "kombu.transport.redis"),
    *("landing.optimization.fitting", "landing.reports.analysis", "landing.rewards.histograms"),
    *("granian", "leadgen.server.application", "leadgen.urls", "rq"),
)


def add_web_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: loopback only)")
    parser.add_argument("--port", type=_parse_positive_integer, default=8000)
    parser.add_argument("--web-workers", type=_parse_positive_integer, default=1, help="web server processes")


def _parse_positive_integer(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65_536):
        raise ArgumentTypeError(f"{text!r} is not a number from 1 to 65535")
    return int(text)


def preload_modules() -> None:
    """Call it before forking the roles. It must start no thread and open no connection."""
    gc.disable()
    django.setup(set_prefix=False)
    app.loader.import_default_modules()
    for name in _SHARED_MODULES:
        import_module(name)
    gc.freeze()  # The collector would write to each object, and so copy its memory page into every role.
    gc.enable()


def run_web(host: str, port: int, worker_count: int) -> None:
    WorkerProcess._spawn_method = "fork"  # granian has no option for it.
    server = Granian(
        "leadgen.server.main:application",
        address=host,
        port=port,
        workers=worker_count,
        loop=Loops.uvloop,
        http=HTTPModes.http1,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.warning,
    )
    server.serve()


def _run_worker(queue: str, pool: str, concurrency: int) -> None:
    """Celery's command line would load a REPL and a syntax highlighter."""
    warnings.filterwarnings("ignore", "You're running the worker with superuser")  # five lines from each worker
    features_off = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat"], True)
    worker = app.Worker(queues=[queue], pool_cls=pool, concurrency=concurrency, quiet=True, **features_off)
    worker.start()
    sys.exit(worker.exitcode)


def _run_scheduler() -> None:
    app.Beat(quiet=True).run()


BACKGROUND_ROLES: dict[str, Callable[[], object]] = {
    "worker": partial(_run_worker, "counting", "solo", 1),
    "scheduler": _run_scheduler,  # Not embedded in a worker, which would not restart it.
    "chores": partial(_run_worker, "chores", "threads", 8),
    "jobs": partial(call_command, "rqworker", "jobs", verbosity=0),
}
