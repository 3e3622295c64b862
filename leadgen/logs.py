"""Log filters, and a formatter that redacts the personal data that a library's error may quote."""

import logging
import re

_PERSONAL_DATA = re.compile(
    r"""
      [^\s@<>()'",;=]{1,64}@[\w.-]{1,253}           # an email address
    | \b(?!127\.)(?:\d{1,3}\.){3}\d{1,3}\b          # an IP address
    | \b(?:[0-9a-f]{1,4}:){4,7}[0-9a-f]{1,4}\b | \b(?:[0-9a-f]{1,4}:){2,6}:[0-9a-f:]*
    | \b[a-d][0-9a-f]{24}~[0-9a-f]{32}\b            # a lead's link
    | (?<=DETAIL:\ \ ).*                            # the row that PostgreSQL refused
    """,
    re.VERBOSE,
)


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _PERSONAL_DATA.sub("[hidden]", super().format(record))


class RateLimitFilter(logging.Filter):
    """An outage fails several tasks a second, and their tracebacks would fill the disk. One a minute is enough."""

    def __init__(self) -> None:
        super().__init__()
        self._suppressed_until: dict[tuple[str, object], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.exc_info:
            return True
        kind = getattr(record, "data", {}).get("name", record.name), record.exc_info[0]  # `data` describes the task.
        if record.created < self._suppressed_until.get(kind, 0):
            return False
        self._suppressed_until[kind] = record.created + 60
        return True


def is_server_error(record: logging.LogRecord) -> bool:
    """Django logs every 5xx as an error, but our 503 is deliberate: a declined prefetch, or an error logged already."""
    return getattr(record, "status_code", None) != 503
