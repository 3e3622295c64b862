"""The whole product in real processes, as `manage.py up` runs it."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import urllib3
from redis import RedisError

from harness import postgres

CHECKOUT = Path(__file__).resolve().parents[1]


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=60):
    """Return the first true value of `condition()`. The timeout of `seconds` only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Timed out waiting for the condition."
        time.sleep(0.1)
    return value


def is_redis_ready(client):
    try:
        return client.ping()
    except RedisError:
        return False


class Stack:
    def __init__(self, home, **environment):
        self.home, self.port = Path(home), find_free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home / "up.log"
        self.environment = os.environ | {"LEADGEN_HOME": str(home), "DJANGO_SETTINGS_MODULE": "leadgen.settings"}
        if "DATABASE_URL" in os.environ:
            self.environment["DATABASE_URL"] = postgres.create_database(os.environ["DATABASE_URL"])
        self.environment |= environment
        self.process = None

    def spawn_command(self, *arguments):
        with self.log.open("ab") as log:
            return subprocess.Popen(self._build_command(*arguments), env=self.environment, stdout=log, stderr=log)

    def start(self, *arguments, command=("up",)):
        self.process = self.spawn_command(*command, "--port", self.port, *arguments)
        wait_until(self.is_ready, 300)
        return self

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return urllib3.request("GET", f"{self.url}/healthz", retries=False, timeout=5).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *error):
        self.stop()

    @property
    def password(self):
        return re.search(r"Password +(\S+)", self.log.read_text())[1]

    def sign_in(self, username, password):
        """Return the request headers of a signed-in user."""
        url = f"{self.url}/admin/login/"
        form = urllib3.request("GET", url, timeout=60)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.data.decode())[1]
        fields = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        response = urllib3.request(
            "POST", url, fields=fields, headers=_build_cookie_header(form), redirect=False, timeout=60
        )
        assert response.status == 302
        return _build_cookie_header(response)

    def run_command(self, *arguments, check=True):
        result = subprocess.run(self._build_command(*arguments), env=self.environment, capture_output=True, text=True)
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def run_python(self, code):
        """Run code in the stack's own Django, and return what it printed."""
        return self.run_command("shell", "--verbosity=0", "--command", code).stdout

    def get_stats(self, campaign="whitepaper"):
        return json.loads(self.run_command("stats", campaign, "--json").stdout)

    def _build_command(self, *arguments):
        return [sys.executable, str(CHECKOUT / "manage.py"), *map(str, arguments)]


def _build_cookie_header(response):
    return {"Cookie": "; ".join(cookie.partition(";")[0].strip() for cookie in response.headers.getlist("Set-Cookie"))}
