"""The parent process of `up`: it forks each role, restarts one that dies, and stops them all on a signal.

The roles are forked after the code is loaded, so that they share its memory. A general supervisor, which has to exec
each role, needs almost twice as much.
"""

import json
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NoReturn

import leadgen
from landing.core import clock
from leadgen.home import HOME
from leadgen.launcher import orphans, roles

logger = logging.getLogger("leadgen.supervisor")

POLL_SECONDS = 0.5
STOP_TIMEOUT_SECONDS = 6
BACKGROUND_NICENESS = 5  # Visitors come first on a small machine.
PID_FILE = HOME / "up.pid"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def exec_supervisor(commands_by_role: dict[str, list[str]], web_options: tuple[str, int, int], lock: int) -> NoReturn:
    """A new interpreter reads the settings that `up` has just stored. `lock` is an inheritable file descriptor."""
    package_root = str(Path(leadgen.__file__).parent.parent)
    os.environ |= {
        "LEADGEN_HOME": str(HOME),
        "PYTHONPATH": os.pathsep.join(filter(None, [package_root, os.environ.get("PYTHONPATH")])),
        orphans.ROLE_VARIABLE: f"{HOME}:up",
    }
    sys.stdout.flush()
    arguments = json.dumps([commands_by_role, web_options, lock])
    # -P: import nothing from the working directory.
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, arguments])


class Supervisor:
    def __init__(self, lock: int) -> None:
        self._lock = lock
        self._targets: dict[str, Callable[[], object]] = {}
        self._processes: dict[str, multiprocessing.context.ForkProcess] = {}
        self._is_stopping = False
        for number in _STOP_SIGNALS:
            if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # as under nohup
                signal.signal(number, self._request_stop)

    def start_role(self, role: str, target: Callable[[], object]) -> None:
        self._targets[role] = target
        self._processes[role] = multiprocessing.get_context("fork").Process(target=self._run_role, args=(role,))
        self._processes[role].start()

    def restart_roles_until_stopped(self) -> None:
        """There is no limit on restarts, because a failed dependency may recover."""
        while not self._is_stopping:
            clock.get_timestamp()  # A restarted role inherits which steps of the system clock are confirmed.
            for role, process in self._processes.items():
                if process.exitcode is not None and process.pid:
                    logger.warning("The role %s exited with status %s, and is restarted.", role, process.exitcode)
                    orphans.kill_process_group(process.pid)
                    self.start_role(role, self._targets[role])
            time.sleep(POLL_SECONDS)

    def stop_all_roles(self) -> None:
        """Redis stops last, so that the web server can flush its visit buffer."""
        self._stop_roles(self._processes.keys() - {"redis"})
        self._stop_roles(self._processes.keys() & {"redis"})
        orphans.kill_previous_run()

    def _stop_roles(self, names: Collection[str]) -> None:
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        processes = [self._processes[name] for name in names]
        for process in processes:
            process.terminate()
        while any(process.is_alive() for process in processes) and time.monotonic() < deadline:
            time.sleep(0.02)
        for process in processes:
            process.kill()

    def _request_stop(self, *signal_arguments: object) -> None:
        self._is_stopping = True

    def _run_role(self, role: str) -> None:
        os.close(self._lock)  # An orphan must not keep the next `up` from starting.
        # The group identifies the role's processes, and keeps Ctrl-C from them. In a session of its own, Linux would
        # ignore the role's niceness.
        os.setpgrp()
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        threading.current_thread().name = f"leadgen-{role}"  # Linux shows it as the name of the process.
        if role in roles.BACKGROUND_ROLES:
            os.nice(BACKGROUND_NICENESS)
        self._targets[role]()


def _exec_command(role: str, command: list[str]) -> NoReturn:
    os.execve(command[0], command, os.environ | {orphans.ROLE_VARIABLE: f"{HOME}:{role}"})


def main() -> None:
    commands_by_role, web_options, lock = json.loads(sys.argv[1])
    supervisor = Supervisor(lock)
    PID_FILE.write_text(f"{os.getpid()}\n")
    try:
        for role, command in commands_by_role.items():
            supervisor.start_role(role, partial(_exec_command, role, command))
        roles.preload_modules()
        for role, target in ({"web": partial(roles.run_web, *web_options)} | roles.BACKGROUND_ROLES).items():
            supervisor.start_role(role, target)
        supervisor.restart_roles_until_stopped()
    finally:
        supervisor.stop_all_roles()
        PID_FILE.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
