"""Programs from conda-forge, for a machine that lacks them. This needs no root."""

import asyncio
import os
from pathlib import Path

lazy import rattler

CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "leadgen"


def install_package(package: str, prefix: Path) -> Path:
    """Install the package under `prefix`, unless that is done, and return the directory of its programs."""
    marker_file = prefix / "complete"
    if not marker_file.exists():
        print(f"Fetching {package} from conda-forge, once.", flush=True)
        asyncio.run(_solve_and_install(package, prefix))
        marker_file.touch()
    return prefix / "bin"


async def _solve_and_install(package: str, prefix: Path) -> None:
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
