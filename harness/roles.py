"""The processes of a running `up`, by role."""

from contextlib import suppress

import psutil

from leadgen.launcher.orphans import ROLE_VARIABLE

MAX_NAME_LENGTH = 15  # Linux truncates the name of a process.


def list_role_processes(supervisor_pid, *roles):
    """Return the processes of `roles`, or of all roles. Each role's main process comes before its children."""
    names, matches = [f"leadgen-{role}"[:MAX_NAME_LENGTH] for role in roles], []
    for process in psutil.Process(supervisor_pid).children():
        with suppress(psutil.Error):
            role = process.environ().get(ROLE_VARIABLE, "").rpartition(":")[2]
            if not roles or role in roles or process.name() in names:
                matches += [process, *process.children(recursive=True)]
    return matches


def get_role_cpu_seconds(supervisor_pid, *roles):
    """Return the CPU time that `roles` have used, or all roles."""
    cpu_seconds = 0.0
    for process in list_role_processes(supervisor_pid, *roles):
        with suppress(psutil.Error):
            cpu_seconds += sum(process.cpu_times()[:2])
    return cpu_seconds
