"""The key that signs assignment tokens, links and sessions. Every machine of one site must have the same."""

import os
import secrets
import tempfile
from contextlib import suppress

lazy import psycopg

from leadgen.home import HOME, KEY_FILE, env, read_service_url


def load_secret_key() -> str:
    if configured_key := env.str("LEADGEN_SECRET_KEY", ""):
        return str(configured_key)
    url = read_service_url("DATABASE_URL")
    return _load_from_database(url) if url.startswith(("postgres://", "postgresql://")) else _load_from_file()


def _load_from_file() -> str:
    if not KEY_FILE.exists():
        with tempfile.NamedTemporaryFile("w", dir=HOME) as temporary_file:
            temporary_file.write(secrets.token_urlsafe(50))
            temporary_file.flush()
            os.fsync(temporary_file.fileno())
            with suppress(FileExistsError):  # A concurrent process created the key first.
                os.link(temporary_file.name, KEY_FILE)
    return KEY_FILE.read_text().strip()


def _load_from_database(url: str) -> str:
    """A machine then needs only DATABASE_URL. A site that moves from SQLite keeps its key."""
    try:
        with psycopg.connect(url, connect_timeout=5) as database:
            database.execute("SELECT pg_advisory_xact_lock(hashtext('leadgen secret key'))")
            database.execute("CREATE TABLE IF NOT EXISTS leadgen_secret_key (value text NOT NULL)")
            if stored := database.execute("SELECT value FROM leadgen_secret_key").fetchone():
                return str(stored[0])
            key = _load_from_file() if KEY_FILE.exists() else secrets.token_urlsafe(50)
            database.execute("INSERT INTO leadgen_secret_key VALUES (%s)", [key])
            return key
    except psycopg.Error as error:
        raise SystemExit(f"The database at DATABASE_URL failed: {error}") from None
