"""The `sales` endpoint. It upserts deals by source and id, so a retry is idempotent."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from landing.api import limits
from landing.api.inputs import Input, define_text_field
from landing.api.responses import build_validation_error
from landing.sales.parsers import Deal
from landing.sales.parsers.currencies import is_currency_code
from landing.sales.parsers.limits import MAX_AMOUNT, MAX_VALUE_LENGTH
from landing.sales.services import MAX_SOURCE_LENGTH, build_deal, clean_source, record_deals

AMOUNT = r"^[0-9]{1,13}(\.[0-9]{1,20})?$"
Amount = Annotated[str, Field(pattern=AMOUNT)] | Annotated[float, Field(ge=0, lt=MAX_AMOUNT)]
_YEARS = range(1970, 2200)


class SaleRequest(Input):
    id: Annotated[str, define_text_field(MAX_VALUE_LENGTH, 1)] = Field(description="The deal's id in its source.")
    status: Literal["won", "open", "lost", "failed", "refunded"] = "won"
    date: Annotated[str, define_text_field(50)] | None = Field(
        None, description="ISO 8601: a day, or a time. A won sale needs one.", examples=["2027-03-01T14:30:00+01:00"]
    )
    amount: Amount = Field("0", description="Net of refunds. A string keeps every digit.", examples=["4900.00"])
    currency: Annotated[str, define_text_field(3, 3)] | None = Field(
        None, description="A won sale needs one.", examples=["EUR"]
    )
    emails: list[Annotated[str, define_text_field(254), Field(examples=["ann@example.com"])]] = Field(
        default_factory=list, max_length=limits.MAX_CONTACTS
    )
    visitor: Annotated[str, define_text_field(MAX_VALUE_LENGTH)] | None = None


class SalesRequest(Input):
    source: Annotated[str, define_text_field(MAX_SOURCE_LENGTH, 1)] = Field(
        description="The system that the ids belong to. A file imported under the same name corrects the same deals.",
        examples=["crm"],
    )
    sales: list[SaleRequest] = Field(max_length=limits.MAX_SALES)


def record_sales(payload: SalesRequest) -> dict[str, Any]:
    """Validate every sale first: one invalid sale rejects the whole request."""
    errors: list[tuple[str, str]] = []
    try:
        source = clean_source(payload.source)
    except ValueError as error:
        raise build_validation_error([("source", str(error))]) from error
    deals: dict[str, Deal] = {}
    for index, sale in enumerate(payload.sales):
        try:
            deal = _build_deal(sale)
            if deals.setdefault(deal.id, deal) != deal:
                raise ValueError("An earlier sale in this call has the same id, and says something else.", "id")
        except ValueError as error:
            message, *field = error.args
            errors.append((".".join(["sales", str(index), *field]), message))
    if errors:
        raise build_validation_error(errors)
    outcomes = record_deals(source, deals.values())
    sales = [
        {"id": record.deal_id, "change": change, "matched": record.attribution.campaign_id is not None}
        for change, record, _ in outcomes
    ]
    return {"source": source, "sales": sales}


def _build_deal(sale: SaleRequest) -> Deal:
    """Raises ValueError with a message and, if it is known, the field."""
    # Even with no amount: a campaign's revenue is given in the currency of most of its won sales.
    currency = (sale.currency or ("" if sale.status == "won" else "USD")).upper()
    if not is_currency_code(currency):
        raise ValueError("Give the sale's currency, as an ISO 4217 code such as USD.", "currency")
    if not all("@" in email for email in sale.emails):
        raise ValueError("One of these is not an email address.", "emails")
    at = parse_date(sale.date) if sale.date else None
    buyer: dict[str, Any] = {"emails": sale.emails, "visitor_id": sale.visitor or ""}
    return build_deal(sale.id.strip(), at, Decimal(str(sale.amount)), currency, status=sale.status, **buyer)


def parse_date(text: str) -> date:
    try:
        at = datetime.fromisoformat(text) if len(text) > len("2027-03-01") else date.fromisoformat(text)
    except ValueError:
        raise ValueError("Write it as 2027-03-01 or 2027-03-01T14:30:00+01:00.", "date") from None
    if at.year not in _YEARS:
        raise ValueError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}.", "date")
    return at
