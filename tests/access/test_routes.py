"""Walks every route under /admin/ that the URLconf has, so a new screen is covered as soon as it exists."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.csp import build_policy
from django.utils.regex_helper import normalize

from harness.campaigns import make_campaign, make_destination
from landing.console import sidebar
from landing.jobs.models import Job
from landing.leads.models import Lead
from landing.queues.models import Experiment
from leadgen.settings import SECURE_CSP
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, process_pending_events

PERSONAL = ("quillon", "zanzibar")
FOR_EDITORS = ("/admin/leads/", "/admin/delivery/", "/admin/sales/")
FOR_ADMINS = (
    "/admin/auth/",
    "/admin/api/",
    "/admin/status/",
    "/admin/activity/",
    "/admin/mail/",
    "/admin/leads/lead/person/",
)
FORBIDDEN = {"Viewer": FOR_EDITORS + FOR_ADMINS, "Editor": FOR_ADMINS, "Admin": ()}


def list_routes(patterns, prefix=""):
    for pattern in patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from list_routes(pattern.url_patterns, regex)
        elif regex.startswith("admin/"):
            yield regex, pattern.callback


@pytest.fixture
def urls(db, redis):
    """Each route, with its blanks filled by the ids of things that exist."""
    fields = [{"name": name, "label": name, "kind": "text"} for name in ("email", "company")]
    campaign = make_campaign(keys=["a"], fields=fields)
    destination = make_destination(campaign)  # Nothing is sent in this test, but the lead gets a delivery.
    Visitor(campaign).submit("quillon@example.com", company="Zanzibar")
    process_pending_events()
    job = Job.objects.create(title="Export", owner=signed_in("Admin", "owner").user, result={"summary": "Zanzibar"})
    variant = campaign.variants.get()
    ids = {campaign.pk, variant.pk, variant.revision_id, Lead.objects.get().pk, job.pk, destination.pk}
    kind = {"content_type_id": ContentType.objects.get_for_model(Lead).pk}

    found = {f"/admin/{model._meta.app_label}/" for model in apps.get_models() if admin.site.is_registered(model)}
    for regex, view in list_routes(get_resolver().url_patterns):
        model_admin = getattr(view, "model_admin", None)
        own = model_admin and model_admin.model.objects.order_by("pk").values_list("pk", flat=True)[:1]
        template, names = normalize(regex)[0]
        found |= {"/" + template % (dict.fromkeys(names, pk) | kind) for pk in own or ids}
    assert {"/admin/", "/admin/leads/lead/review/", Lead.objects.get().get_absolute_url()} <= found
    return sorted(
        url for url in found if not url.startswith(("/admin/login/", "/admin/logout/", "/admin/password_reset/"))
    )


def dump_database():
    kept = [
        model
        for model in apps.get_models()
        if model._meta.managed and model._meta.app_label not in ("sessions", "auditlog")
    ]
    return {model: list(model.objects.order_by("pk").values()) for model in kept}


def test_an_outsider_is_sent_to_sign_in(urls):
    anonymous = Client()
    for address in urls:
        for response in (anonymous.get(address), anonymous.post(address)):
            assert response.get("Location", "").startswith("/admin/login/"), address


@pytest.mark.parametrize("role", FORBIDDEN)
def test_a_role_opens_only_its_own_screens_and_looking_changes_nothing(urls, role):
    client = signed_in(role)
    before, showing_people = dump_database(), []
    for address in urls:
        response = client.get(address, follow=True)
        body = response.getvalue().decode(errors="replace")
        assert response.status_code < 500, address
        if address.startswith(FORBIDDEN[role]):
            assert response.status_code in (403, 404, 405), address
        if any(word in body.lower() for word in PERSONAL):
            showing_people.append(address)
        if response["Content-Security-Policy"] == build_policy(SECURE_CSP):  # which would block these without a sound
            assert not re.search(r"<script(?![^>]*(src=|application/json))|<[^>]+\son[a-z]+=\"", body), address
    assert bool(showing_people) == (role != "Viewer"), showing_people
    assert dump_database() == before


@pytest.mark.parametrize("role", ["Viewer", "Editor"])
def test_a_role_cannot_post_beyond_its_rights(urls, role):
    client = signed_in(role)
    before = dump_database()
    for address in urls:
        if address.startswith(FORBIDDEN[role]):
            assert client.post(address, follow=True).status_code in (403, 404), address
        elif role == "Viewer":
            assert client.post(address).status_code < 500, address
        assert dump_database() == before, address


@pytest.mark.parametrize("role", FORBIDDEN)
def test_the_sidebar_shows_just_the_screens_that_a_role_may_open(campaign, role):
    client = signed_in(role)
    Experiment.objects.create(name="queue", title="Queue")
    groups = client.get("/admin/password_change/").context["sidebar_navigation"]
    shown = [item["link"] for group in groups for item in group["items"]]
    for entry in sidebar.WORK + sidebar.SETUP:
        assert client.get(entry.link, follow=True).status_code != (403 if entry.link in shown else 200), entry.link


def test_a_preview_keeps_its_own_policy_and_may_be_framed(campaign):
    response = signed_in("Viewer").get(f"/admin/preview/{campaign.variants.first().revision_id}/")
    assert "script-src 'none'" in response["Content-Security-Policy"]
    assert response["X-Frame-Options"] == "SAMEORIGIN"
