"""How each peer starts, in the fastest configuration that we found for it, with one web process."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import urllib3

from benchmarks.serving import environments
from benchmarks.serving.load import USER_AGENT, Contender, InvalidRunError
from harness.avenir import run_redis_server
from harness.stack import find_free_port, wait_until

SITES = Path(__file__).with_name("sites")


def write_pages(directory: Path, pages: dict[str, str]) -> None:
    """Give the peers leadgen's own pages, by variant: as they were served, and as templates."""
    placeholders = {
        "bare": "",
        "textbook": "{% csrf_token %}",
        "wagtail": "{% load wagtail_ab_testing_tags %}{% wagtail_ab_testing_script %}",
    }
    for peer, placeholder in placeholders.items():
        (directory / peer).mkdir()
        for variant, html in pages.items():
            if placeholder:
                html = re.sub(r'<input type="hidden" name="ticket"[^>]*>', placeholder, html)
                html = re.sub(r"<h1>.*?</h1>", "<h1>{{ page.title }}</h1>", html)
            (directory / peer / f"{variant}.html").write_text(html, encoding="utf-8")


@contextmanager
def run_bare_view(directory: Path) -> Iterator[Contender]:
    with _run_granian(sys.executable, "bare", _build_environment(directory / "bare")) as (url, pid):
        yield Contender("bare Django view", url, "/", b"data-variant", [pid])


@contextmanager
def run_textbook(directory: Path) -> Iterator[Contender]:
    with run_redis_server() as redis:
        environment = _build_environment(directory / "textbook", BROKER=f"redis://127.0.0.1:{redis.port}")
        subprocess.run(
            [sys.executable, "-c", "import textbook; textbook.prepare_database()"], env=environment, check=True
        )
        worker = [sys.executable, "-m", "celery", "--app=textbook.celery", "--quiet", "worker", "--pool=solo"]
        worker += ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        with (
            _run_process(worker, environment) as worker_pid,
            _run_granian(sys.executable, "textbook", environment) as (url, pid),
        ):
            processes = [pid, worker_pid, redis.info()["process_id"]]
            contender = Contender("textbook Django", url, "/", b"csrfmiddlewaretoken", processes)
            contender.count_visits = lambda: sum(map(int, redis.hvals("visits")))
            contender.fetch_response()
            wait_until(contender.count_visits)
            yield contender


@contextmanager
def run_sixpack(directory: Path) -> Iterator[Contender]:
    """Its manual's entry point, `start`, builds the app anew for each request. Built once, it is much faster."""
    port = find_free_port()
    command = [environments.install_sixpack().with_name("gunicorn"), f"--bind=127.0.0.1:{port}", "--log-level=warning"]
    command += ["--worker-class=meinheld.gmeinheld.MeinheldWorker", "--keep-alive=30", "sixpack.server:create_app()"]
    variants = [path.stem for path in (directory / "bare").glob("*.html")]
    query = urlencode({"experiment": "whitepaper", "alternatives": variants, "user_agent": USER_AGENT}, doseq=True)
    with run_redis_server() as redis:
        settings = {"REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(redis.port), "REDIS_DB": "0"}
        environment = os.environ | {f"SIXPACK_CONFIG_{name}": value for name, value in settings.items()}
        with _run_server(command, environment, port) as (url, pid):
            yield Contender(
                "Sixpack /participate",
                url,
                f"/participate?{query}&client_id={{visitor}}",
                b'"status": "ok"',
                [pid, redis.info()["process_id"]],
                lambda: redis.bitcount("sxp:p:whitepaper:_all:all"),
            )


@contextmanager
def run_wagtail(directory: Path) -> Iterator[Contender]:
    """It counts a visitor in a second request, from a script in the page. That one is checked, but not timed."""
    python, environment = environments.install_wagtail(), _build_environment(directory / "wagtail")
    environment["DJANGO_SETTINGS_MODULE"] = "wagtail_site.settings"
    _prepare_wagtail_database(python, directory / "wagtail" / "db.sqlite3", environment)
    with _run_granian(python, "wagtail_site.wsgi", environment) as (url, pid):
        contender = Contender("wagtail-ab-testing", url, "/", b'"testId"', [pid])
        versions = set()
        for _ in range(2):
            parameters = json.loads(
                contender.fetch_response().partition(b'"application/json">')[2].partition(b"</script>")[0]
            )
            versions.add(parameters["version"])
            visit = {"test_id": parameters["testId"], "version": parameters["version"]}
            urllib3.request("POST", url + parameters["urls"]["registerParticipant"], json=visit)
        # It serves the version that has had fewer visitors, so the second differs only if the first was counted.
        if versions != {"control", "variant"}:
            raise InvalidRunError("wagtail-ab-testing did not count its visitor.")
        yield contender


def _prepare_wagtail_database(python: Path, path: Path, environment: dict[str, str]) -> None:
    """Wagtail's migrations take as long as a round, so the migrated database is kept with its environment."""
    migrated = python.parent.parent / "migrated.sqlite3"
    if migrated.exists():
        shutil.copy(migrated, path)
    else:
        subprocess.run([python, "-m", "django", "migrate", "--verbosity=0"], env=environment, check=True)
        shutil.copy(path, migrated)
    subprocess.run([python, "-m", "wagtail_site.prepare"], env=environment, check=True)


def _build_environment(directory: Path, **more: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    quiet = "ignore:You're running the worker with superuser"
    return inherited | {"PYTHONPATH": str(SITES), "PYTHONWARNINGS": quiet, "SITE_DIRECTORY": str(directory)} | more


@contextmanager
def _run_granian(python: str | Path, module: str, environment: dict[str, str]) -> Iterator[tuple[str, int]]:
    """leadgen's web server. Each of these peers is fastest with one thread."""
    port = find_free_port()
    options = ["--interface=wsgi", f"--port={port}", "--blocking-threads=1", "--log-level=warning"]
    with _run_server([python, "-m", "granian", *options, f"{module}:application"], environment, port) as server:
        yield server


@contextmanager
def _run_server(command: list[str | Path], environment: dict[str, str], port: int) -> Iterator[tuple[str, int]]:
    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with _run_process(command, environment) as pid:
        wait_until(is_listening)
        yield f"http://127.0.0.1:{port}", pid


@contextmanager
def _run_process(command: list[str | Path], environment: dict[str, str]) -> Iterator[int]:
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as process:
        try:
            yield process.pid
        finally:
            process.terminate()
