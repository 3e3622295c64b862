"""Dispatch requests under /api/, and turn every exception into a JSON error."""

import logging
from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from django.urls import resolve
from pydantic import ValidationError

from landing.api import decisions
from landing.api.authorization import authorize_request
from landing.api.inputs import DecisionRequest
from landing.api.limits import MAX_BODY
from landing.api.responses import ApiError

logger = logging.getLogger(__name__)


def dispatch_request(request: HttpRequest) -> HttpResponse:
    try:
        _check_host(request.META.get("HTTP_HOST") or request.get_host())
        _check_size(request)
        return _dispatch_decision(request) or _dispatch_to_router(request)
    except ApiError as error:
        return error.to_response()
    except DisallowedHost:
        return ApiError(400, "The API does not answer at this host name. Set LEADGEN_URL to it.").to_response()
    except UnreadablePostError:
        return ApiError(400, "The body did not arrive whole.").to_response()
    except Http404:
        return ApiError(404, "No such URL. /api/v1/openapi.json lists what there is.").to_response()
    except (OperationalError, InterfaceError) as error:
        logger.error("The database failed a call to the API: %s", type(error).__name__)
        return ApiError(503, "The database is busy or away. It is safe to send this call again.").to_response()
    except Exception:
        logger.exception("A call to the API failed")
        return ApiError(500, "The fault is ours. It is safe to send this call again.").to_response()


def _dispatch_decision(request: HttpRequest) -> HttpResponse | None:
    """Fast path: the router costs several times more than a decision, so it gets only invalid payloads."""
    if request.path_info != "/api/v1/decide" or request.method != "POST":
        return None
    grant = authorize_request(request, "decide")
    try:
        payload = DecisionRequest.model_validate_json(request.body)
    except ValidationError:
        return None
    return decisions.respond_with_decision(grant, payload)


def _dispatch_to_router(request: HttpRequest) -> HttpResponse:
    match = resolve(request.path_info, "landing.api.routes")
    response: HttpResponse = match.func(request, **match.kwargs)
    if response.status_code == 405:
        allowed = response["Allow"]
        response = ApiError(405, f"This address takes {allowed}.").to_response()
        response["Allow"] = allowed
    return response


@lru_cache(maxsize=64)
def _check_host(host: str) -> None:
    """Raise DisallowedHost. lru_cache stores no exception, so only valid hosts are cached."""
    probe = HttpRequest()
    probe.META["HTTP_HOST"] = host
    probe.get_host()


def _check_size(request: HttpRequest) -> None:
    length = request.META.get("CONTENT_LENGTH") or "0"
    if not length.isdecimal() or len(length) > 10 or int(length) > MAX_BODY:
        raise ApiError(413, f"A body may have at most {MAX_BODY:,} bytes.")
