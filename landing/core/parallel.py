"""Spread the work of a long command or job over the machine's cores."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from django.db import connections

MAX_PROCESS_COUNT = 4
PENDING_ITEMS_PER_PROCESS = 3

_inherited_functions: list[Callable[[Any], Any]] = []  # only in a child process


def map_in_processes[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, in forked processes. `function` is inherited; only the items and the results are pickled.

    No transaction may be open, and no other thread may be using the database.
    """
    connections.close_all()
    process_count = min(os.process_cpu_count() or 1, MAX_PROCESS_COUNT)
    with ProcessPoolExecutor(process_count, multiprocessing.get_context("fork"), _start_child, (function,)) as executor:
        yield from executor.map(_call_function, items, buffersize=PENDING_ITEMS_PER_PROCESS * process_count)


def _start_child(function: Callable[[Any], Any]) -> None:
    _inherited_functions.append(function)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Otherwise the children of a killed process would wait for items for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call_function(item: Any) -> Any:
    return _inherited_functions[-1](item)
