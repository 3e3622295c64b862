"""The page that a confirmation mail links to."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from landing.access import user_agents
from landing.leads import links
from landing.leads.confirmation import confirm_lead
from landing.pages import rendering
from landing.pages.phrases import get_phrases


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def show_confirmation_page(request: HttpRequest, slug: str, link: str) -> HttpResponse:
    """Only a browser's POST confirms: mail scanners follow links, but they press no buttons."""
    lead_link = links.resolve_lead_link(link)
    if lead_link.kind != links.LEAD:  # Whoever sent the form holds the other kinds.
        raise Http404
    lead = lead_link.lead
    if request.method == "POST" and user_agents.is_person(request.META):
        phrases = get_phrases(lead.campaign)
        statement = f"{phrases['confirm_title']}: {phrases['confirm_button']}"
        confirm_lead(lead.pk, statement, request.META.get("HTTP_USER_AGENT", ""))
        return HttpResponseRedirect(links.build_lead_path("thanks", lead), status=303)
    page = rendering.render_page(["pages/confirm.html"], lead.revision, tags="", noindex=True, consent=lead.consent)
    response = page.to_response()
    response["X-Robots-Tag"] = "noindex, nofollow"
    return response
