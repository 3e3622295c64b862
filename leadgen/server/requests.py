"""From an RSGI request to the WSGI environ, with its whole body, that Django's request is built from."""

import asyncio
import io
import re
from collections.abc import Awaitable, Callable
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import Any

from django.core.handlers.wsgi import WSGIRequest
from granian.rsgi import RSGIReadError, Scope

from landing.access.middleware import MAX_ANONYMOUS_BODY_BYTES

type Environ = dict[str, Any]

READ_TIMEOUT_SECONDS = 60  # between two chunks of a body
MAX_MEMORY_BYTES = 256 * 1024  # A larger body goes to a temporary file.

# Django parses Content-Type outside its error handling, and fails on a long value or on some charsets.
_UNUSED_PARAMETER = re.compile(r";(?!\s*boundary=)[^;]*", re.IGNORECASE)


class IncompleteBodyError(OSError):
    """The client disconnected, stalled or sent malformed chunks before the end of the body."""


class UnreadableBody(io.BytesIO):
    """`wsgi.input` of a request whose body was not buffered, so that no view can act on a part of it."""

    def read(self, size: int | None = -1) -> bytes:
        raise IncompleteBodyError("The request body was not received.")

    readline = read


_NO_BODY = UnreadableBody()


class PageRequest(WSGIRequest):
    """A GET for an ASCII path. It starts from the attributes of an empty one, which saves a tenth of a page view."""

    _defaults = vars(WSGIRequest({"REQUEST_METHOD": "GET", "wsgi.input": _NO_BODY}))

    def __init__(self, environ: Environ) -> None:
        self.__dict__ = self._defaults.copy()
        self.environ = self.META = environ
        self.path = self.path_info = environ["PATH_INFO"]


def build_environ(scope: Scope) -> Environ:
    path, query = scope.path, scope.query_string
    environ: Environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI strings hold one byte in each character.
        "PATH_INFO": path if path.isascii() else path.encode().decode("latin-1"),
        "QUERY_STRING": query if query.isascii() else query.encode().decode("latin-1"),
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "wsgi.url_scheme": "http",
        "wsgi.input": _NO_BODY,
    }
    for name, value in scope.headers.items():
        if key := _get_environ_key(name):
            if key in environ:
                value = f"{environ[key]}{'; ' if key == 'HTTP_COOKIE' else ','}{value}"
            environ[key] = value if value.isascii() else value.encode().decode("latin-1")
    if "CONTENT_TYPE" in environ:
        environ["CONTENT_TYPE"] = _UNUSED_PARAMETER.sub("", environ["CONTENT_TYPE"])[:256]
    return environ


@lru_cache(maxsize=256)
def _get_environ_key(header: str) -> str | None:
    """None for a name with an underscore, which could pass for a header that a proxy sets."""
    if "_" in header:
        return None
    key = header.upper().replace("-", "_")
    return key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"


async def buffer_body(environ: Environ, protocol: Any, get_limit: Callable[[], Awaitable[int]]) -> None:
    """Read the whole body into `wsgi.input`, and set CONTENT_LENGTH. Raises IncompleteBodyError.

    `get_limit` is awaited only for a body above MAX_ANONYMOUS_BODY_BYTES. A body above its limit is left unread, with
    a CONTENT_LENGTH for which Django answers 413.
    """
    is_chunked = environ.pop("HTTP_TRANSFER_ENCODING", None) is not None
    declared_length = 0 if is_chunked else _parse_length(environ.get("CONTENT_LENGTH", "0"))
    environ["CONTENT_LENGTH"] = str(declared_length)
    if not (is_chunked or declared_length):
        return
    body, reader = SpooledTemporaryFile(MAX_MEMORY_BYTES), protocol.reader()  # noqa: SIM115  (the caller closes it)
    limit, is_complete = None, False
    try:
        while True:
            if (length := max(declared_length, body.tell())) > MAX_ANONYMOUS_BODY_BYTES:
                limit = limit or await get_limit()
                if length > limit:
                    environ["CONTENT_LENGTH"] = str(length)
                    return
            if is_complete:
                break
            async with asyncio.timeout(READ_TIMEOUT_SECONDS):
                chunk, is_complete = await reader.read()
            body.write(chunk)
        if body.tell() < declared_length:
            raise IncompleteBodyError(f"Received {body.tell()} of {declared_length} bytes.")
        environ["CONTENT_LENGTH"], environ["wsgi.input"] = str(body.tell()), body
        body.seek(0)
    except (RSGIReadError, TimeoutError) as error:
        raise IncompleteBodyError("The request body ended early.") from error
    finally:
        if environ["wsgi.input"] is not body:
            body.close()


def _parse_length(header: str) -> int:
    """The server has checked the syntax. It accepts a repeated header if the values are equal."""
    return int(header.partition(",")[0])
