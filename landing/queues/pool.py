"""The serving processes of one experiment, and the parent that keeps their number and takes the snapshots."""

import logging
import multiprocessing
import os
import signal
import time
from multiprocessing.process import BaseProcess

from django.db import DatabaseError, connection
from redis import RedisError

from landing.queues import snapshots
from landing.queues.models import Experiment
from landing.queues.properties import Config
from landing.queues.server import Server
from landing.queues.state import SharedState

logger = logging.getLogger(__name__)

SNAPSHOT_INTERVAL_SECONDS = 1  # seconds between snapshots


def _run_child(config: Config, parent: int) -> None:
    # Every Redis update is atomic, so the process needs no graceful shutdown.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Server(config).run(lambda: os.getppid() == parent)


def run_pool(shared_state: SharedState, experiment: Experiment) -> None:
    """Keep `config.processes` children running until SIGINT or SIGTERM."""
    config = shared_state.config
    children: list[BaseProcess] = []
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            children = [child for child in children if child.is_alive()]
            while len(children) < config.processes:
                connection.close()  # A child must not share it.
                child = multiprocessing.get_context("fork").Process(target=_run_child, args=(config, os.getpid()))
                child.start()
                children.append(child)
            time.sleep(SNAPSHOT_INTERVAL_SECONDS)
            _try_save_snapshot(shared_state, experiment)
    except KeyboardInterrupt:
        pass
    finally:
        for process in children:
            process.terminate()
            process.join()
    _try_save_snapshot(shared_state, experiment)


def _try_save_snapshot(shared_state: SharedState, experiment: Experiment) -> None:
    try:
        snapshots.save_snapshot(shared_state, experiment)
    except (RedisError, DatabaseError) as error:
        logger.warning("No snapshot was taken: %s", error)
        connection.close()
