"""One archive with all that a default installation holds: the database, the files, the key and the settings.

Redis is left out. It fills again from SQL.
"""

import fcntl
import os
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings

_TEMPLATES = settings.DATA_DIRECTORY / "templates"


def create_backup(target: Path) -> None:
    """Safe while the site runs. The target appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=target.parent) as directory:
        copy, temporary_archive = Path(directory) / settings.SQLITE_FILE.name, Path(directory) / "backup"
        with closing(sqlite3.connect(f"{settings.SQLITE_FILE.as_uri()}?mode=rw", uri=True)) as database:
            database.execute("VACUUM INTO ?", [str(copy)])
        with tarfile.open(temporary_archive, "w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(copy, copy.name)
            # After the database, so that every file which it names has been written.
            for path in [*settings.CONFIGURATION_FILES, *Path(settings.MEDIA_ROOT).rglob("*"), *_TEMPLATES.rglob("*")]:
                with suppress(FileNotFoundError):
                    archive.add(path, path.relative_to(settings.DATA_DIRECTORY), recursive=False)
        temporary_archive.chmod(0o600)
        with temporary_archive.open("rb") as file:
            os.fsync(file.fileno())
        temporary_archive.replace(target)


def restore_backup(source: Path) -> None:
    """Raises ValueError if the data directory is in use or has a database, or if `source` is not a backup."""
    home, target = settings.DATA_DIRECTORY, settings.SQLITE_FILE
    if target.exists() and target.stat().st_size:
        raise ValueError(f"{home} has a database already. Set LEADGEN_HOME to an empty directory.")
    with (home / "up.lock").open("a") as lock, tempfile.TemporaryDirectory(dir=home) as directory:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"leadgen is running on {home}. Stop it first.") from None
        with tarfile.open(source) as archive:
            archive.extractall(directory, filter="data")
        database = Path(directory) / target.name
        if not database.is_file():
            raise ValueError(f"{source} is not a leadgen backup: it holds no database.")
        shutil.copytree(directory, home, dirs_exist_ok=True, ignore=shutil.ignore_patterns(target.name))
        # What an earlier database left: SQLite would apply its journal to this one, and the worker its queued visits.
        for suffix in ("-wal", "-shm", "-journal"):
            Path(f"{target}{suffix}").unlink(missing_ok=True)
        shutil.rmtree(home / "redis", ignore_errors=True)
        database.replace(target)  # Last, so that an interrupted restore can be run again.
