"""A real PostgreSQL for one test process: the system's, or else conda-forge's."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from leadgen.launcher import conda


def find_executable(name):
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if installed[-1]:
        return Path(installed[-1]).resolve().with_name(name)
    return conda.install_package("postgresql", Path(tempfile.gettempdir()) / f"leadgen-postgresql-{os.getuid()}") / name


@contextmanager
def run_server(port, durable=False):
    """Yield the URL of its first database. `durable` turns fsync on."""
    user = "nobody" if os.getuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="leadgen-postgres-") as directory:
        if user:
            shutil.chown(directory, user)

        def run_program(name, *arguments):
            command = [find_executable(name), "--pgdata=data", *arguments]
            subprocess.run(command, check=True, cwd=directory, user=user, stdout=subprocess.DEVNULL)

        run_program("initdb", "--username=leadgen", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync={durable}"
        run_program("pg_ctl", "start", "--log=log", f"--options={options}")
        try:
            yield f"postgres://leadgen@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")


def create_database(url):
    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"
