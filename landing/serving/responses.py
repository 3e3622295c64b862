"""The response of a cached page. Django's checks of each header would take a quarter of a page view."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import SimpleCookie
from django.http.response import HttpResponse, ResponseHeaders


class PageHeaders(ResponseHeaders):
    """Headers that are validated once, and then copied for each response."""

    _store: dict[str, tuple[str, str]]

    def copy(self) -> PageHeaders:
        headers = PageHeaders.__new__(PageHeaders)
        headers._store = self._store.copy()
        return headers

    def __contains__(self, name: Any) -> bool:
        return name.lower() in self._store

    def items(self) -> Any:
        return self._store.values()


def build_page_headers(headers: Mapping[str, str]) -> PageHeaders:
    return PageHeaders({**settings.SECURITY_HEADERS, **headers})


class PageResponse(HttpResponse):
    """It starts from the attributes of an empty HttpResponse, whose constructor takes four times as long."""

    _defaults = vars(HttpResponse(content_type="text/html"))

    def __init__(self, body: bytes, headers: PageHeaders) -> None:
        self.__dict__ = self._defaults | {"_container": [body], "_resource_closers": [], "cookies": SimpleCookie()}
        self.headers = headers.copy()
