"""Job functions by kind. `Job.kind` is stored, so a kind never changes, whatever its function is called."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

type JobFunction = Callable[..., Mapping[str, Any]]

_functions_by_kind: dict[str, JobFunction] = {}


def register_job[F: JobFunction](kind: str) -> Callable[[F], F]:
    """`kind` is "<app>.<name>", and the function is in that app's `jobs` module."""

    def register_function(function: F) -> F:
        _functions_by_kind[kind] = function
        return function

    return register_function


def get_job_function(kind: str) -> JobFunction:
    if kind not in _functions_by_kind:
        import_module(f"landing.{kind.partition('.')[0]}.jobs")
    return _functions_by_kind[kind]


def get_job_kind(function: JobFunction) -> str:
    return next(kind for kind, registered in _functions_by_kind.items() if registered is function)
