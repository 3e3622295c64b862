"""Learner parameters: defaults, descriptions and validation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class NumberParameter:
    default: float
    description: str
    low: float = 0
    high: float = 1e12

    @property
    def constraint(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def parse_value(self, value: Any) -> float | None:
        """Return the value, or None if it is invalid. Strings are accepted, for properties files and forms."""
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except TypeError, ValueError, OverflowError:
            return None
        return number if self.low <= number <= self.high else None


@dataclass(frozen=True)
class ChoiceParameter:
    default: str
    description: str
    options: tuple[str, ...]

    @property
    def constraint(self) -> str:
        return "one of " + ", ".join(self.options)

    def parse_value(self, value: Any) -> str | None:
        return value if value in self.options else None


type Parameters = Mapping[str, NumberParameter | ChoiceParameter]


def parse_parameters(parameters: Parameters, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults of `parameters`, overridden by the validated `values`."""
    settings = {name: parameter.default for name, parameter in parameters.items()}
    for name, value in values.items():
        if name not in parameters:
            raise ValueError(f"Unknown parameter {name!r}. Valid parameters: {', '.join(parameters) or 'none'}.")
        if (parsed := parameters[name].parse_value(value)) is None:
            raise ValueError(f"{name} must be {parameters[name].constraint}, not {value!r}.")
        settings[name] = parsed
    return settings
