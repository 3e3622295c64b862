"""A Redis server on a TCP port, and a `serve_queues` process that answers its queues."""

import subprocess
import sys
from contextlib import contextmanager

from redis import Redis

from harness.stack import CHECKOUT, find_free_port, is_redis_ready, wait_until
from leadgen.launcher import redis_server

PROPERTIES = """
# The learner
debug.on=true
num.workers=1
bolt.threads={threads}
redis.server.host=127.0.0.1
redis.server.port={port}
reinforcement.learrner.type={learner}
reinforcement.learrner.actions=page1,page2,page3
min.reward.distr.sample=30
"""


@contextmanager
def run_redis_server():
    port = find_free_port()
    command = [redis_server.find_executable(), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            client = Redis.from_url(f"redis://127.0.0.1:{port}")
            client.port = port
            wait_until(lambda: is_redis_ready(client))
            yield client
        finally:
            process.kill()


@contextmanager
def run_queue_server(path, environment):
    command = [sys.executable, CHECKOUT / "manage.py", "serve_queues", "--properties", path]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.banner = ""
            while "Answering" not in process.banner:
                process.banner += process.stdout.readline()
                assert process.poll() is None
            yield process
        finally:
            process.terminate()
