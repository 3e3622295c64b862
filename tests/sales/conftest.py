import io
import json

import pytest
from django.core.management import call_command

from tests.sales.factories import build_csv


@pytest.fixture
def run_command(db, tmp_path):
    """Run a command on a file of these rows, and return what it printed."""

    def run_command(command, rows, *arguments):
        file, out = tmp_path / "sales.csv", io.StringIO()
        file.write_bytes(rows if isinstance(rows, bytes) else build_csv(rows))
        call_command(command, file, *arguments, stdout=out, stderr=io.StringIO())
        return out.getvalue()

    return run_command


@pytest.fixture
def import_sales(run_command):
    return lambda rows, *arguments: json.loads(run_command("import_sales", rows, "--json", *arguments))
