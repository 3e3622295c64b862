"""The database and the uploaded files."""

from typing import Any

from leadgen.home import DATABASE_FILE, ENV_FILE, FILES_DIRECTORY, HOME, KEY_FILE, env, read_service_url

DATA_DIRECTORY = HOME
SQLITE_FILE = DATABASE_FILE
CONFIGURATION_FILES = [KEY_FILE, ENV_FILE]
HAS_EXTERNAL_DATABASE = bool(env.str("DATABASE_URL", ""))
HAS_EXTERNAL_STORAGE = bool(env.str("LEADGEN_STORAGE", ""))

_database: dict[str, Any]
if HAS_EXTERNAL_DATABASE:
    _database = env.db_url_config(read_service_url("DATABASE_URL"))
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATABASE_FILE}

if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # A transaction that starts by reading cannot wait for the write lock later: it fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 10,  # seconds that a writer waits for the lock
        # FULL, because NORMAL may lose the last leads in a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000;"
        "PRAGMA wal_autocheckpoint=15000;"  # pages; see landing.core.throttling
        "PRAGMA secure_delete=ON; PRAGMA journal_size_limit=64000000",  # What is erased is overwritten.
    }
else:
    # Without these, a server that hangs or a lock that is never released would hold a visitor's submit for ever.
    # JIT compilation takes longer than it saves on these queries. Only landing.core.prepared prepares any.
    _options = {"connect_timeout": 5, "options": "-c lock_timeout=10s -c jit=off", "prepare_threshold": 5}
    _database["OPTIONS"] = _options | _database.get("OPTIONS", {})

DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

# No address serves this directory: views decide who gets a file.
MEDIA_ROOT = FILES_DIRECTORY
STORAGES = {
    "default": env.json("LEADGEN_STORAGE", default={"BACKEND": "django.core.files.storage.FileSystemStorage"}),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
