"""Version 1 of the API: its routes, the scope that each requires, and the OpenAPI document."""

from functools import cache
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe
from ninja import NinjaAPI, Path, Query
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic_core import from_json

from landing.api import conversions, decisions, outputs
from landing.api.authorization import KeyGrant, authorize_request, build_campaign_not_found_error
from landing.api.inputs import NAME, NO_NUL, SLUG, VISITOR, DecisionRequest, LeadRequest, RewardRequest
from landing.api.responses import ApiError, build_json_response, build_validation_error
from landing.api.sales import AMOUNT, SalesRequest, record_sales
from landing.api.stages import StagesRequest, record_stages
from landing.campaigns.models import Campaign
from landing.reports import campaign_report
from landing.reports.date_ranges import resolve_date_range
from landing.reports.dimensions import DIMENSIONS
from landing.reports.results import CampaignReport

ROOT = "api/v1/"
# By pattern or error type. pydantic's own messages would quote the regular expression or the class name.
_ERROR_MESSAGES = {
    "model_type": "It must be a JSON object.",
    "extra_forbidden": "There is no such field.",
    SLUG: "A campaign's address has 1 to 60 ASCII letters, digits, hyphens and underscores.",
    NAME: "A name has 1 to 100 ASCII letters, digits and these signs: _ . -",
    NO_NUL: "It must not hold a NUL character.",
    VISITOR: "An id has 1 to 100 ASCII letters, digits and these signs: _ . : @ | = + -",
    AMOUNT: "Write it as 4900.00: not negative, with no separators, and at most 13 digits before the point.",
}
_NOT_FIELDS = ("constrained-str", "constrained-float", "bool", "[key]")  # pydantic's names for the types that it tried


class ApiKey(HttpBearer):
    def __init__(self, scope: str) -> None:
        self.scope = scope
        super().__init__()

    def __call__(self, request: HttpRequest) -> KeyGrant:
        return self.authenticate(request, "")

    def authenticate(self, request: HttpRequest, token: str) -> KeyGrant:
        return authorize_request(request, self.scope)


class StrictJson(Parser):
    """Unlike `json`, it refuses lone surrogates, NaN and deep nesting."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body, allow_inf_nan=False)


api = NinjaAPI(
    title="leadgen",
    version="1",
    description="Decisions, leads, rewards, sales and figures for pages that live elsewhere. Any call may be retried.",
    parser=StrictJson(),
    openapi_url=None,
    docs_url=None,
)


@api.exception_handler(HttpError)
def _handle_parse_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    return ApiError(400, f"The body is not JSON in UTF-8: {error.__cause__}.").to_response()


@api.exception_handler(ValidationError)
def _handle_validation_error(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A union field has one error for each member type. Prefer the error of the type that the value has.
    first: dict[str, str] = {}
    for field, message in map(_describe_error, sorted(error.errors, key=lambda error: error["type"].endswith("_type"))):
        first.setdefault(field, message)
    return build_validation_error(list(first.items())).to_response()


def _describe_error(error: dict[str, Any]) -> tuple[str, str]:
    part, *steps = error["loc"]
    steps = steps[1:] if part == "body" else steps  # The first is the name of the view's argument.
    steps = [step for step in steps if step not in _NOT_FIELDS]
    kind = error.get("ctx", {}).get("pattern", error["type"]) if steps else "model_type"  # The body may be missing.
    return ".".join(map(str, steps)), _ERROR_MESSAGES.get(kind, error["msg"])


def _build_route_options(scope: str, answers: dict[int, Any], *errors: int) -> dict[str, Any]:
    response = answers | dict.fromkeys(sorted([400, 401, 403, 413, 422, 503, *errors]), outputs.Error)
    return {"auth": ApiKey(scope), "response": response, "operation_id": scope, "tags": [f"scope: {scope}"]}


def _get_grant(request: Any) -> KeyGrant:
    grant: KeyGrant = request.auth
    return grant


@api.post("decide", **_build_route_options("decide", {200: outputs.Decision}, 404, 409))
def decide_variant(request: HttpRequest, body: DecisionRequest) -> HttpResponse:
    """The variant to show. A visitor keeps it while it is live, and is counted once."""
    return decisions.respond_with_decision(_get_grant(request), body)


@api.post("leads", **_build_route_options("leads", {200: outputs.LeadReceipt, 201: outputs.LeadReceipt}, 404))
def record_lead(request: HttpRequest, body: LeadRequest) -> HttpResponse:
    """Checks, keeps and delivers a lead as the hosted form does, and rewards the variant."""
    return _build_receipt_response(conversions.record_lead(_get_grant(request), body))


@api.post(
    "rewards", **_build_route_options("rewards", {200: outputs.RewardReceipt, 201: outputs.RewardReceipt}, 404, 409)
)
def record_reward(request: HttpRequest, body: RewardRequest) -> HttpResponse:
    """Rewards the variant that a visitor was shown. They earn each kind once."""
    return _build_receipt_response(conversions.record_reward(_get_grant(request), body))


@api.post("sales", **_build_route_options("sales", {200: outputs.SalesReceipt}))
def upsert_sales(request: HttpRequest, body: SalesRequest) -> HttpResponse:
    """A deal is known by its source and id. Sent again it changes nothing; sent differently, it is replaced."""
    return build_json_response(record_sales(body))


@api.post("stages", **_build_route_options("stages", {200: outputs.StagesReceipt}))
def set_lead_stages(request: HttpRequest, body: StagesRequest) -> HttpResponse:
    """Sets the stages of leads, by their id or their email address."""
    return build_json_response(record_stages(_get_grant(request), body))


@api.get("campaigns/{campaign}/figures", **_build_route_options("figures", {200: CampaignReport}, 404))
def read_figures(
    request: HttpRequest,
    campaign: Annotated[str, Path(pattern=SLUG, examples=["whitepaper"])],
    start: Annotated[str, Query(alias="from", description="The first day, such as 2027-01-31.")] = "",
    end: Annotated[str, Query(alias="to", description="The last day. With `from` alone, it is today.")] = "",
    by: Annotated[str, Query(description=f"Adds a breakdown by one of: {', '.join(DIMENSIONS)}.")] = "",
) -> HttpResponse:
    """The recommendation, and the results for a date range in the campaign's time zone."""
    selected = Campaign.objects.filter(slug=campaign).first()
    if selected is None or not _get_grant(request).allows_campaign(selected.pk):
        raise build_campaign_not_found_error()
    if by and by not in DIMENSIONS:
        raise build_validation_error([("by", f"It must be one of: {', '.join(DIMENSIONS)}.")])
    try:
        date_range = resolve_date_range(selected.zone, start, end)
    except ValueError as error:
        raise build_validation_error([("to" if repr(end) in str(error) else "from", str(error))]) from None
    report = campaign_report.build_campaign_report(selected, date_range, by or None)
    return build_json_response(campaign_report.serialize_report(report))


def _build_receipt_response(receipt: dict[str, Any]) -> HttpResponse:
    return build_json_response(receipt, 201 if receipt["created"] else 200)


@cache
def _build_openapi_document() -> dict[str, Any]:
    return dict(api.get_openapi_schema(path_prefix=f"/{ROOT}"))


@require_safe
def serve_openapi_document(request: HttpRequest) -> HttpResponse:
    return build_json_response(_build_openapi_document())


urlpatterns = [path(f"{ROOT}openapi.json", serve_openapi_document), path(ROOT, api.urls)]
