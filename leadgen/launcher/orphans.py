"""A kill -9 of `up`, or of a role's main process, leaves children that would keep the port or the Redis files open."""

import os
from collections.abc import Callable
from contextlib import suppress

import psutil

from leadgen.home import HOME

# "<data directory>:<role>", in the environment of every process that `up` starts. Only a process that calls exec can
# change what others read there, so the forked roles all have the role "up".
ROLE_VARIABLE = "LEADGEN_PART"


def kill_previous_run() -> None:
    """Redis is last, so that the web server can flush its visit buffer."""
    _kill_processes(lambda pid, value: value.rpartition(":")[0] == str(HOME) and not value.endswith(":redis"))
    _kill_processes(lambda pid, value: value == f"{HOME}:redis")


def kill_process_group(group_id: int) -> None:
    _kill_processes(lambda pid, value: os.getpgid(pid) == group_id)


def _kill_processes(matches: Callable[[int, str], bool]) -> None:
    """`matches` gets the id and the ROLE_VARIABLE of every other process that has that variable."""
    orphans = []
    for process in psutil.process_iter(["environ"]):
        value = (process.info["environ"] or {}).get(ROLE_VARIABLE)
        with suppress(ProcessLookupError):
            if value and process.pid != os.getpid() and matches(process.pid, value):
                orphans.append(process)
    for send_signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in orphans:
            with suppress(psutil.NoSuchProcess):
                send_signal(process)
        orphans = psutil.wait_procs(orphans, timeout=2)[1]
