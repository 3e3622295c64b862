"""The private Redis: a real server that only this user can reach, and that never evicts."""

import shutil

from leadgen.home import HOME, get_redis_socket_path
from leadgen.launcher import conda

_INSTALL_PREFIX = conda.CACHE_DIRECTORY / "redis"


def find_executable() -> str:
    found = shutil.which("redis-server") or shutil.which("valkey-server")
    return found or str(conda.install_package("redis-server>=7", _INSTALL_PREFIX) / "redis-server")


def build_command() -> list[str]:
    directory = HOME / "redis"
    directory.mkdir(mode=0o700, exist_ok=True)
    options = {
        "port": "0",
        "unixsocket": str(get_redis_socket_path()),
        "unixsocketperm": "700",
        "dir": str(directory),
        "appendonly": "yes",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
        "logfile": str(directory / "redis.log"),  # At every start it warns of things that do not apply to it here.
        "set-proc-title": "no",  # A title would overwrite the environment, which identifies orphans.
    }
    return [find_executable(), *(word for name, value in options.items() for word in (f"--{name}", value))]
