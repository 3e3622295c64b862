"""Lists the known contacts."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from landing.core import emails
from landing.core.forms import build_search_field
from landing.core.views import render_admin_page
from landing.sales.models import Contact


class ContactSearchForm(forms.Form):
    q = build_search_field("Address or domain")


@require_safe
def list_contacts(request: HttpRequest) -> HttpResponse:
    search, contacts = ContactSearchForm(request.GET), Contact.objects.filter(demo=None).order_by("-pk")
    if not search.is_valid():
        contacts = contacts.none()
    elif query := search.cleaned_data["q"]:
        contacts = contacts.filter(address__contains=emails.normalize_email(query))
    page = Paginator(contacts, 50).get_page(request.GET.get("p"))
    context = {"title": "Known contacts", "tab": "contacts", "filters": search, "shown": page}
    return render_admin_page(request, "sales/contacts.html", context)
