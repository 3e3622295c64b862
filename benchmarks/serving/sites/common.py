"""What the Django peers share."""

import os
from pathlib import Path

SITE_DIRECTORY = Path(os.environ["SITE_DIRECTORY"])  # has the database, and one page for each variant
PAGES = sorted(SITE_DIRECTORY.glob("*.html"))

SECRET_KEY = "for a benchmark on the loopback address"
ALLOWED_HOSTS = ["127.0.0.1"]
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [SITE_DIRECTORY], "APP_DIRS": True}]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SITE_DIRECTORY / "db.sqlite3",
        "CONN_MAX_AGE": None,
        # NORMAL spares a commit the wait for the disk. leadgen itself runs with FULL.
        "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000"},
    }
}
