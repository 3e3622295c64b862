"""Seeded data directories. A run works on a copy, so the seed stays the same size however often it is used."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness.stack import CHECKOUT


def seed_directory(home: Path, size: str) -> None:
    print(f"Seeding {home}", file=sys.stderr)
    code = f"from benchmarks.scale import seed_data, sizes; seed_data.seed_database(sizes.SIZES[{size!r}])"
    command = [sys.executable, CHECKOUT / "manage.py", "shell", "--verbosity=0", "--command", code]
    subprocess.run(command, env=os.environ | {"LEADGEN_HOME": str(home)}, check=True)


def copy_seed(seed_path: Path, size: str, home: Path) -> None:
    """`up` applies new migrations itself. Only one that was rewritten calls for seeding again."""
    manifest_file, now = seed_path / "seeded.json", hash_migrations()
    if not (manifest_file.exists() and json.loads(manifest_file.read_text()).items() <= now.items()):
        if manifest_file.exists():
            shutil.rmtree(seed_path)
        elif seed_path.exists():
            raise SystemExit(f"{seed_path} is not a finished seed. Remove it, or choose another --home.")
        seed_directory(seed_path, size)
        manifest_file.write_text(json.dumps(now))
    shutil.copytree(seed_path, home, dirs_exist_ok=True)
    os.sync()  # Or the first commits would wait for the copy to reach the disk.


def hash_migrations() -> dict[str, str]:
    files = CHECKOUT.glob("landing/*/migrations/0*.py")
    return {str(file.relative_to(CHECKOUT)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
