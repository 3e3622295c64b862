"""Signed links to a lead's thank-you page and file. A link is its kind and a key, with a signature."""

from typing import NamedTuple

from django.http import Http404
from django.urls import reverse

from landing.core.signing import sign_text, unsign_text
from landing.leads.models import Lead, Submission

# With a lead's key. The first is mailed. The second is no longer issued, but visitors hold it.
LEAD, LEAD_REPEAT = "a", "b"
# With a submission's key, so that it looks the same whether or not the address was known.
SUBMISSION = "c"
SUBMISSION_IN_BROWSER = "d"  # opens only with the cookie of the browser that submitted


class LeadLink(NamedTuple):
    kind: str
    lead: Lead
    submission: Submission | None

    @property
    def is_own(self) -> bool:
        """Anyone can type a known address. They get the file, but their link records nothing on the lead."""
        return self.submission.is_applied if self.submission else self.kind == LEAD

    @property
    def awaits_confirmation(self) -> bool:
        """Under double opt-in only the mailed link opens the file, so a known address still looks like a new one."""
        return self.submission.requires_confirmation if self.submission else self.lead.status == Lead.Status.PENDING


def build_lead_path(route: str, lead: Lead) -> str:
    """`route` is "thanks", "file", "from-mail" or "confirm"."""
    return reverse(route, args=[lead.campaign.slug, sign_text("link", LEAD + lead.key)])


def build_submission_path(route: str, submission: Submission, kind: str = SUBMISSION) -> str:
    return reverse(route, args=[submission.lead.campaign.slug, sign_text("link", kind + submission.key)])


def resolve_lead_link(link: str) -> LeadLink:
    """Raise Http404 unless `link` is genuine and its lead exists. It stays valid when the campaign's slug changes."""
    text = unsign_text("link", link)
    if text is None:
        raise Http404
    kind, key = text[0], text[1:]
    submission = None
    if kind in (LEAD, LEAD_REPEAT):
        lead = Lead.objects.select_related("revision__variant__campaign").filter(key=key).first()
    else:
        submission = Submission.objects.select_related("lead", "revision__variant__campaign").filter(key=key).first()
        lead = submission.lead if submission else None
    if lead is None:
        raise Http404
    lead.campaign = (submission or lead).revision.variant.campaign
    return LeadLink(kind, lead, submission)
