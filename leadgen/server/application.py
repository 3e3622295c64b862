"""The RSGI application. Cached landing pages are served on the event loop, and every other view in a thread."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.core.handlers.base import BaseHandler
from django.core.handlers.wsgi import WSGIRequest
from django.core.signals import request_started
from django.http import FileResponse, HttpResponseBase
from granian.rsgi import RSGIProtocolClosed, Scope

from landing.access.middleware import get_body_limit
from landing.core.views import View
from landing.serving.cache import campaign_cache
from leadgen.server.requests import Environ, IncompleteBodyError, PageRequest, buffer_body, build_environ

CHUNK_BYTES = 128 * 1024
WRITE_TIMEOUT_SECONDS = 300  # for the client to accept one chunk


class Handler(BaseHandler):
    _middleware_chain: View

    def get_page_response(self, request: PageRequest) -> HttpResponseBase:
        """Like `get_response`, which also selects URL patterns for the thread. A cached page needs none."""
        return self._middleware_chain(request)


class Application:
    def __init__(self) -> None:
        self._handler = Handler()
        self._handler.load_middleware()
        self._executor = ThreadPoolExecutor(settings.WEB_THREADS, "view")

    async def __call__(self, scope: Scope, protocol: Any) -> None:
        environ = build_environ(scope)
        if _is_cached_page(environ):
            # No thread and no request signals: each would cost about half of what the view does.
            response: Any = self._handler.get_page_response(PageRequest(environ))
            # Django refuses a query on the event loop, as when the campaign has just left the cache.
            if response.status_code != 500:
                protocol.write_bytes(response.status_code, _list_headers(response), response.content)
                return

        run_in_thread = partial(asyncio.get_running_loop().run_in_executor, self._executor)
        try:
            await buffer_body(environ, protocol, lambda: run_in_thread(self._get_body_limit, environ))
        except IncompleteBodyError:
            if not environ["PATH_INFO"].startswith("/api/"):
                headers = [("Content-Type", "text/plain"), *settings.SECURITY_HEADERS.items()]
                protocol.write_str(400, headers, "The request was incomplete, and nothing was saved. Please retry.")
                return
            environ["CONTENT_LENGTH"] = "1"  # The API fails to read it, and reports that in JSON.
        response, content = await run_in_thread(self._run_view, environ)
        if content is None:
            await _stream_response(response, protocol)
        else:
            protocol.write_bytes(response.status_code, _list_headers(response), content)

    def _get_body_limit(self, environ: Environ) -> int:
        request_started.send(type(self), environ=environ)
        return get_body_limit(WSGIRequest(environ))

    def _run_view(self, environ: Environ) -> tuple[HttpResponseBase, bytes | None]:
        """Return the response and its content. With None for a large file, the caller must close the response."""
        request_started.send(type(self), environ=environ)
        body = environ["wsgi.input"]
        response: Any = self._handler.get_response(WSGIRequest(environ))
        if environ["REQUEST_METHOD"] == "HEAD" and response.streaming:
            content = b""
        elif isinstance(response, FileResponse) and not 0 < int(response.get("Content-Length", "0")) <= CHUNK_BYTES:
            response.block_size, content = CHUNK_BYTES, None
        else:
            content = b"".join(response)
        if content is not None:
            response.close()
        if isinstance(body, SpooledTemporaryFile):
            body.close()
        return response, content


def _is_cached_page(environ: Environ) -> bool:
    if environ["REQUEST_METHOD"] != "GET":
        return False
    if environ["PATH_INFO"] == "/" and (owner := campaign_cache.get_host_owner(environ)):
        return f"/{owner.slug}/" in campaign_cache.by_path
    return environ["PATH_INFO"] in campaign_cache.by_path


def _list_headers(response: HttpResponseBase) -> list[tuple[str, str]]:
    headers = list(response.items())
    if response.cookies:
        headers += [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    return headers


async def _stream_response(response: Any, protocol: Any) -> None:
    """Each chunk is read in a thread, since the storage may be remote."""
    writer, chunks = protocol.writer(response.status_code, _list_headers(response)), iter(response)
    try:
        with suppress(RSGIProtocolClosed, TimeoutError):
            while chunk := await asyncio.to_thread(next, chunks, b""):
                async with asyncio.timeout(WRITE_TIMEOUT_SECONDS):
                    await writer.write_bytes(chunk)
            return
        writer.abort()
    finally:
        await asyncio.to_thread(response.close)
