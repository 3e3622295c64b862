"""Response schemas, for the OpenAPI document."""

from typing import Literal

from pydantic import BaseModel, Field

StageValue = Literal["new", "qualified", "disqualified", "won", "lost"]


class FieldError(BaseModel):
    field: str = Field(examples=["sales.0.amount"])
    message: str


class ErrorDetail(BaseModel):
    code: str = Field(description="Fixed for each status, such as `invalid` for 422.")
    message: str
    fields: list[FieldError]


class Error(BaseModel):
    error: ErrorDetail


class FormField(BaseModel):
    name: str
    label: str
    kind: str
    required: bool = False
    choices: list[str] = []
    step: int = 1
    prefill: bool = False
    default: str = Field("", description="The value of a hidden field.")


class Content(BaseModel):
    """All of it is plain text, which you must escape, except that `text` and `thanks_text` are Markdown."""

    name: str
    eyebrow: str
    headline: str
    subheadline: str
    text: str
    image_url: str | None
    image_alt: str
    url: str | None = Field(description="The page on another site, if the variant is one.")
    logo_url: str | None
    accent: str
    background: str
    form_heading: str
    fields: list[FormField]
    button: str
    consent_text: str
    consent_checkbox: bool
    privacy_url: str
    thanks_headline: str
    thanks_text: str


class Decision(BaseModel):
    campaign: str
    visitor: str
    variant: str = Field(description="The variant's key.")
    revision: int
    combination: str = Field(description="Of a variant with alternatives. `content` has its options.")
    segment: str
    counted: bool = Field(description="False for a crawler.")
    token: str = Field(description="Send it with this visitor's lead and rewards.")
    content: Content


class Lead(BaseModel):
    id: str
    campaign: str
    variant: str
    revision: int
    combination: str = Field(description="One option letter for each tested element, without trailing `a`s.")
    options: dict[str, str] = Field(description="The option that the lead saw of each tested element, by label.")
    email: str
    answers: dict[str, str | bool]
    stage: StageValue
    tags: dict[str, str] = Field(description="Those of `source`.")
    source: str = Field(description="Of the latest visit that was not direct.")
    original_source: str
    original_tags: dict[str, str]
    segment: str
    visitor: str
    consent: str
    status: str
    hold_reason: str
    partial: bool
    simulated: bool
    created_at: str


class LeadReceipt(BaseModel):
    created: bool = Field(description="False if the campaign had this address. The submission is still stored.")
    lead: Lead | None = Field(description="Null if the address belongs to another visitor's lead.")
    download_url: str | None = Field(
        description="The visitor's link to the file, if there is one and no double opt-in."
    )
    thanks_url: str = Field(description="The hosted thank-you page, should you want to send the visitor there.")


class RewardReceipt(BaseModel):
    created: bool = Field(description="False if the visitor had this kind already, or is a crawler.")
    kind: str
    value: float | None = Field(description="The value that stands: the first that was sent.")


class SaleReceipt(BaseModel):
    id: str
    change: Literal["created", "corrected", "unchanged"]
    matched: bool = Field(description="Whether a campaign is credited. An unmatched sale is kept all the same.")


class SalesReceipt(BaseModel):
    source: str
    sales: list[SaleReceipt]


class LeadStage(BaseModel):
    id: str
    stage: StageValue


class StageResult(BaseModel):
    leads: list[LeadStage] = Field(description="The leads that the entry matched, with their stage now.")


class StagesReceipt(BaseModel):
    changed: int
    stages: list[StageResult]
    unmapped: list[str] = Field(description="Stage names that take effect once they are mapped in the admin.")
