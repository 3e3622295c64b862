"""JSON responses, and the error format of every URL under /api/."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from pydantic_core import to_json

from landing.api.limits import MAX_DETAILS

ERROR_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    500: "internal",
    503: "unavailable",
}
_EXTRA_HEADERS = {401: ("WWW-Authenticate", "Bearer"), 503: ("Retry-After", "1")}


class ApiError(Exception):
    """`fields` holds pairs of a field's path, such as "sales.0.amount", and its error message."""

    def __init__(self, status: int, message: str, fields: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.status, self.message, self.fields = status, message, fields

    def to_response(self) -> HttpResponse:
        fields = [{"field": field[:200], "message": message} for field, message in self.fields[:MAX_DETAILS]]
        error = {"code": ERROR_CODES[self.status], "message": self.message, "fields": fields}
        response = build_json_response({"error": error}, self.status)
        if self.status in _EXTRA_HEADERS:
            response.headers.setdefault(*_EXTRA_HEADERS[self.status])
        return response


def build_validation_error(fields: Sequence[tuple[str, str]]) -> ApiError:
    return ApiError(422, "Nothing was stored. Please correct the fields that are listed.", fields)


def build_json_response(data: Any, status: int = 200) -> HttpResponse:
    return build_raw_response(to_json(data, inf_nan_mode="null"), status)


def build_raw_response(body: bytes, status: int = 200) -> HttpResponse:
    headers = {"Content-Type": "application/json", "Content-Length": len(body), "Cache-Control": "no-store"}
    return HttpResponse(body, status=status, headers=headers | {"X-Content-Type-Options": "nosniff"})
