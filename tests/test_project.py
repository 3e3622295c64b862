import subprocess
import sys
from importlib import import_module

from django.core.management import call_command


def imported_by(code):
    result = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True, check=True
    )
    return {name.partition(".")[0] for name in result.stdout.decode().split()}


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_the_learner_stands_alone():
    loaded = imported_by("import learner, learner.verdict, learner.sales, learner.replay")
    assert "numpy" in loaded
    assert not loaded & {"django", "redis", "landing", "leadgen"}


def test_a_command_starts_without_what_it_may_not_need():
    loaded = imported_by("import leadgen, django; django.setup(); import landing.core.commands")
    assert "landing" in loaded
    assert not loaded & {"numpy", "scipy", "celery", "yaml", "email_validator", "pydantic"}


def test_the_admin_passes_its_checks(db):
    import_module("leadgen.urls")  # It registers the screens.
    call_command("check", "--fail-level=WARNING")


def test_the_web_process_loads_no_scipy():
    loaded = imported_by("import leadgen, django; django.setup(); import leadgen.urls, landing.serving.middleware")
    assert "landing" in loaded
    assert "scipy" not in loaded
