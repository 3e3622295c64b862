"""Logging, to standard error."""

from leadgen.logs import RateLimitFilter, is_server_error

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "leadgen.logs.RedactingFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "celery.app.trace": {"filters": [RateLimitFilter()]},
        "celery.beat": {"filters": [RateLimitFilter()]},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": [is_server_error]},
        "django.security": {"level": "CRITICAL"},  # Any client can cause these, and gets a 4xx response.
        "landing": {"level": "INFO"},
    },
}
