"""Request schemas. They coerce nothing and reject unknown fields, so a typo cannot lose data silently."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from landing.api import limits
from landing.pages.fields import MAX_LONG_ANSWER_LENGTH
from landing.rewards import segments, tokens

if TYPE_CHECKING:
    Device = str
    Source = str
else:
    Device, Source = Literal[segments.DEVICES], Literal[segments.SOURCES]

NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store one.
NAME = r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$"
SLUG = r"^[A-Za-z0-9_-]{1,60}$"
# Spelled out, because \w means more than ASCII to pydantic.
VISITOR = "^{}$".format(tokens.VISITOR_ID.pattern.replace(r"\w", "A-Za-z0-9_"))


def define_text_field(max_length: int, min_length: int = 0) -> Any:
    return Field(min_length=min_length, max_length=max_length, pattern=NO_NUL)


LongText = Annotated[str, define_text_field(limits.MAX_URL)]
Name = Annotated[str, Field(pattern=NAME)]
Token = Annotated[str, define_text_field(limits.MAX_TOKEN), Field(description="From a decision. It never expires.")]


class Input(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)


class Context(Input):
    url: LongText | None = Field(None, description="The page's address. Its UTM tags and click ids reach the lead.")
    referrer: LongText | None = None
    user_agent: LongText | None = Field(
        None, description="The visitor's. It gives the device; a crawler is not counted."
    )
    device: Device | None = Field(None, description="In place of what `user_agent` says. With neither, desktop.")
    source: Source | None = Field(None, description="In place of what `url` and `referrer` say.")


class DecisionRequest(Input):
    campaign: str = Field(pattern=SLUG, description="The campaign's address.", examples=["whitepaper"])
    visitor: str = Field(pattern=VISITOR, description="Your id for the visitor, with nothing personal in it.")
    context: Context | None = None


class Sender(Input):
    ip: Annotated[str, define_text_field(100, 1)] = Field(
        description="One IPv4 or IPv6 address.", examples=["203.0.113.7"]
    )
    user_agent: LongText = ""


class LeadRequest(Input):
    token: Token
    email: Annotated[str, define_text_field(254)]
    answers: dict[Name, Annotated[str, define_text_field(MAX_LONG_ANSWER_LENGTH)] | bool] = Field(
        default_factory=dict,
        max_length=limits.MAX_ANSWERS,
        description="By the names in the decision's `content.fields`, apart from `email`.",
    )
    consent: bool = Field(False, description="Whether the campaign's consent box was ticked, if it has one.")
    consent_text: Annotated[str, define_text_field(5000)] | None = Field(
        None, description="The wording that stood by your form. By default, the campaign's."
    )
    sender: Sender | None = Field(None, description="Who sent the form. The spam rules apply only if this is given.")


class RewardRequest(Input):
    token: Token
    kind: Name = Field(description="`submit`, `download`, or a name of your own.")
    value: Annotated[float, Field(ge=limits.MIN_REWARD, le=limits.MAX_REWARD)] | None = Field(
        None, description="For a kind of your own, and only for those. By default a submit is worth 1."
    )


class TrackedEvent(Input):
    """What the script tag of a URL variant reports."""

    event: Literal["view", "submit", "convert"]
    token: Annotated[str, define_text_field(limits.MAX_TOKEN)]
    url: LongText
    name: Annotated[str, define_text_field(200)] = ""
    email: Annotated[str, define_text_field(300)] = ""
    answers: list[tuple[LongText, LongText]] = Field(default_factory=list, max_length=limits.MAX_ANSWERS)
