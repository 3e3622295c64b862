"""The examples and tables of docs/learners.md match the code."""

import doctest
from pathlib import Path

import pytest

from learner import LEARNERS

PAGE = Path(__file__).parents[2] / "docs" / "learners.md"


@pytest.mark.parametrize("name", ["learners.md", "verdict.md"])
def test_the_examples_run(name):
    failed, attempted = doctest.testfile(str(PAGE.with_name(name)), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_every_learner_and_parameter_is_listed_with_its_default():
    page = PAGE.read_text(encoding="utf-8")
    for id, learner in LEARNERS.items():
        assert f"| `{id}` |" in page
        for name, parameter in learner.parameters.items():
            assert f"| `{name}` | {parameter.default} | {parameter.description}" in page
