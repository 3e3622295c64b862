import shutil
import sqlite3
from contextlib import closing

import pytest

from landing.operations.backups import create_backup, restore_backup


def use_home(settings, home):
    home.mkdir()
    settings.DATA_DIRECTORY, settings.SQLITE_FILE = home, home / "leadgen.sqlite3"
    settings.MEDIA_ROOT, settings.CONFIGURATION_FILES = home / "files", []


def test_a_stale_journal_and_redis_do_not_reach_the_restored_database(settings, tmp_path):
    use_home(settings, tmp_path / "old")
    with closing(sqlite3.connect(settings.SQLITE_FILE, autocommit=True)) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE kept (value); INSERT INTO kept VALUES (1)")
        create_backup(tmp_path / "backup.tar.gz")
        database.executescript("DROP TABLE kept; CREATE TABLE later (value); INSERT INTO later VALUES (zeroblob(9999))")
        use_home(settings, home := tmp_path / "new")
        shutil.copy(tmp_path / "old/leadgen.sqlite3-wal", home)
    (home / "redis").mkdir()

    restore_backup(tmp_path / "backup.tar.gz")
    with closing(sqlite3.connect(settings.SQLITE_FILE)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT value FROM kept").fetchall() == [(1,)]
    assert not (home / "redis").exists()
    with pytest.raises(ValueError, match="has a database already"):
        restore_backup(tmp_path / "backup.tar.gz")
