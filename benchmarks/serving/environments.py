"""The peers that need packages of their own, installed once into a cache directory that is safe to delete."""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from leadgen.launcher import conda

CACHE = conda.CACHE_DIRECTORY / "peers"

# What Sixpack's server imports, at the versions that it pins. The rest of its requirements are for its dashboard.
SIXPACK = (
    "sixpack==2.7.0 Werkzeug==0.9.1 PyYAML==3.10 decorator==3.3.2 python-dateutil==1.5 redis==2.9.0 statsd==3.2.1 "
    "gunicorn==19.4.1 meinheld==1.0.2 greenlet==0.4.17"
)
# On the same Django and web server as leadgen.
WAGTAIL = f"wagtail-ab-testing==0.14 wagtail==8.1.1 django=={version('django')} granian=={version('granian')}"


def install_sixpack() -> Path:
    def install_packages(directory: Path) -> None:
        python = conda.install_package("python=2.7", directory) / "python"
        _run_command(python, "-m", "ensurepip")
        _run_command(python, "-m", "pip", "install", "--quiet", "--no-deps", *SIXPACK.split())

    return _create_environment("sixpack", SIXPACK, install_packages)


def install_wagtail() -> Path:
    def install_packages(directory: Path) -> None:
        _run_command(sys.executable, "-m", "uv", "venv", "--quiet", "--clear", "--python", sys.executable, directory)
        _run_command(
            sys.executable,
            "-m",
            "uv",
            "pip",
            "install",
            "--quiet",
            "--compile",
            "--python",
            directory,
            *WAGTAIL.split(),
        )

    return _create_environment("wagtail", WAGTAIL, install_packages)


def _create_environment(name: str, packages: str, install_packages: Callable[[Path], None]) -> Path:
    """The interpreter of an environment with these packages. Other packages get another directory."""
    directory = CACHE / f"{name}-{hashlib.sha256(packages.encode()).hexdigest()[:8]}"
    if not (directory / "installed").exists():
        print(f"Installing {name} into {directory}, once.", file=sys.stderr)
        install_packages(directory)
        (directory / "installed").touch()
    return directory / "bin" / "python"


def _run_command(*command: str | Path) -> None:
    subprocess.run(command, check=True)
