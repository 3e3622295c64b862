"""The assignment token: a signed record of what a visitor was shown. The form carries it, and so does the cookie.

It never expires, so a form left open overnight, or in a browser that refuses cookies, is still credited.
"""

import random
import re
from typing import NamedTuple

from landing.core.signing import sign_text, unsign_text

# The characters of a visitor id, chosen so that a token needs no escaping in a cookie or an attribute.
VISITOR_ID = re.compile(r"[\w.:@|=+-]{1,100}", re.ASCII)

# Token kinds. A visit of the kind BURST or CRAWLER is not recorded unless it submits the form.
PERSON, CRAWLER, SIMULATED, BURST = "p", "c", "s", "b"

_SALT = "ticket"


class AssignmentToken(NamedTuple):
    campaign: int
    revision: int
    action: str
    visitor: str
    segment: str  # of the first visit, like `tags`
    kind: str
    shown_at: float
    tags: str
    latest_source: str = ""  # of the latest visit that was not direct; empty if that is the first
    latest_tags: str = ""

    @property
    def latest_arrival(self) -> tuple[str, str]:
        """The source and the tags of the latest visit that was not direct, or else of the first."""
        if self.latest_source:
            return self.latest_source, self.latest_tags
        return self.segment.partition("/")[2], self.tags

    def sign(self) -> str:
        campaign, revision, action, visitor, segment, kind, at, tags, latest_source, latest_tags = self
        text = f"{campaign}~{revision}~{action}~{visitor}~{segment}~{kind}~{int(at * 1000)}~{tags}"
        return sign_text(_SALT, f"{text}~{latest_source}~{latest_tags}" if latest_source else text)


def parse_token(signed: str, campaign_id: int) -> AssignmentToken | None:
    """Return None unless the signature is valid and the token is for this campaign."""
    text = unsign_text(_SALT, signed)
    if text is None:
        return None
    campaign, revision, action, visitor, segment, kind, at, *arrivals = text.split("~")
    token = AssignmentToken(int(campaign), int(revision), action, visitor, segment, kind, int(at) / 1000, *arrivals)
    return token if token.campaign == campaign_id else None


def generate_visitor_id(now: float) -> str:
    """An id begins with the time, so that the index of visits grows at its end."""
    return f"{int(now):08x}{random.getrandbits(64):016x}"
