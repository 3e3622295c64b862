"""The admin's screens, its buttons, and the jobs that they start."""

from benchmarks.scale import deals
from benchmarks.scale.features import inputs
from benchmarks.scale.features.timer import Timer
from landing.campaigns.models import Campaign, Variant
from landing.delivery.models import Delivery, Destination
from landing.leads.forms import CAMPAIGN
from landing.leads.models import Lead, StageName

CAMPAIGNS, LEADS = "/admin/campaigns/campaign/", "/admin/leads/lead/"
DELIVERIES = "/admin/delivery/delivery/"


def measure_screens(timer: Timer) -> None:
    pk, lead = timer.campaign.pk, Lead.objects.filter(stage="won").latest("pk")
    results = f"/admin/dashboard/{pk}/"
    paths = {
        "Overview": "/admin/",
        "Overview, all time": "/admin/?range=all",
        "Overview, CSV": "/admin/dashboard/export.csv",
        **{f"Results{query}": results + query for query in ("", "?by=utm_campaign", "?by=day", "?range=30d")},
        "Results, Advanced": f"{results}?advanced=1",
        "Results, CSV": f"{results}export.csv?by=day",
        "Results of 256 combinations": f"/admin/dashboard/{Campaign.objects.get(slug='combinations').pk}/",
        "campaigns": CAMPAIGNS,
        "variants": f"{CAMPAIGNS}{pk}/change/",
        "settings": f"{CAMPAIGNS}{pk}/settings/general/",
        "templates": f"{CAMPAIGNS}{pk}/templates/",
        "the question before deleting a campaign": f"{CAMPAIGNS}{pk}/delete/",
        **{f"editor, {slug}": _get_editor_path(slug) for slug in ("long", "combinations", "uploaded", "redirect")},
        "brand": "/admin/brand/",
        "images": "/admin/brand/images/",
        "leads": LEADS,
        "leads by stage": f"{LEADS}?stage=qualified",
        "a lead": f"{LEADS}{lead.pk}/change/",
        "stage rules": f"{LEADS}stages/?campaign={pk}",
        "stage names": f"{LEADS}stages/names/",
        "sales": "/admin/sales/sale/",
        "imports": "/admin/sales/imports/",
        "contacts": "/admin/sales/contacts/",
        "spend": f"/admin/sales/spend/?campaign={pk}",
        "ad platforms": f"/admin/sales/ad-platforms/?campaign={pk}",
        "destinations": "/admin/delivery/destinations/",
        "a destination": Destination.objects.get().get_absolute_url(),
        "deliveries": DELIVERIES,
        "deliveries, failed": f"{DELIVERIES}?state__exact=failed",
        "deliveries, of a campaign": f"{DELIVERIES}?lead__campaign__id__exact={pk}",
        "deliveries, search": f"{DELIVERIES}?q={lead.email}",
        "a delivery": f"{DELIVERIES}{Delivery.objects.latest('pk').pk}/change/",
        "alerts": "/admin/delivery/alerts/",
        "status": "/admin/status/",
        "mail server": "/admin/mail/",
        "domains": "/admin/domains/",
        "team": "/admin/auth/user/",
        "activity": "/admin/activity/",
        "activity, search": "/admin/activity/?q=erased",
    }
    for name, path in paths.items():
        timer.time_screen(name, path)


def _get_editor_path(slug: str) -> str:
    return Variant.objects.get(campaign__slug=slug).get_absolute_url()


def measure_changes(timer: Timer) -> None:
    for slug in ("long", "combinations"):
        fields = timer.read_form(path := _get_editor_path(slug))
        timer.time_post(f"preview, {slug}", path, fields | {"preview": "landing"}, 200, run_count=5)
        timer.time_post(f"save, {slug}", path, fields | {"headline": "Another headline", "change": "fix"})
    campaign, variant = f"{CAMPAIGNS}{timer.campaign.pk}/", timer.campaign.variants.all()[0].get_absolute_url()
    timer.time_post("clone a variant", f"{variant}clone/", {})
    timer.time_post("promote a variant", f"{variant}promote/", {})
    timer.time_post("undo the promotion", f"{campaign}do/undo-promotion/", {})
    timer.time_post("duplicate a campaign", f"{campaign}duplicate/", {})
    archive = ("page.zip", (timer.site.home / "page.zip").read_bytes())
    timer.time_post("upload a page of 10 MB", f"{campaign}variants/add/upload/", {"name": "Agency", "file": archive})
    timer.time_post("invite a user", "/admin/auth/user/add/", {"email": "new@example.com", "role": "Editor"})
    leads = list(timer.campaign.leads.order_by("-pk")[:100])
    fields = {"decision": "stage", "stage": "qualified", "lead": [str(lead.pk) for lead in leads]}
    timer.time_post("set the stage of 100 leads", f"{LEADS}review/", fields)
    timer.time_post("export a person", f"{LEADS}person/", {"email": leads[-1].email, "export": ""}, 200)
    timer.time_post("erase a person", f"{LEADS}person/", {"email": leads[-1].email, "erase": "", "sure": "on"})


def measure_jobs(timer: Timer) -> None:
    home, pk = timer.site.home, timer.campaign.pk
    for format in ("csv", "xlsx"):
        timer.time_job(f"export leads as {format}", f"{LEADS}export/?{CAMPAIGN}={pk}", {"format": format})
    stages = ("stages.csv", inputs.write_stage_file(home / "stages.csv", 1).read_bytes())
    timer.time_job("import stages", f"{LEADS}stages/import/", {"file": stages})
    name = StageName.objects.get(label="Demo booked")
    timer.time_job("map a stage name", f"{LEADS}stages/names/", {f"name-{name.pk}": "qualified"})
    rule = {"field": "company", "operator": "contains", "value": "7", "stage": "qualified"}
    timer.campaign.stage_rules.create(**rule)
    timer.time_job("apply stage rules", f"{LEADS}stages/?campaign={pk}", {"apply": ""})
    deals.write_sales_file(home / "sales.csv", 2)
    inputs.write_spend_file(home / "spend.csv")
    for kind, path in (("sales", "/admin/sales/upload/"), ("spend", f"/admin/sales/upload/spend/?campaign={pk}")):
        file = (f"{kind}.csv", (home / f"{kind}.csv").read_bytes())
        mapping_path = timer.send_request(path, {"file": file}, 302).headers["Location"]
        timer.time_screen(f"map the columns of {kind}", mapping_path)
        timer.time_job(f"import {kind}", mapping_path, timer.read_form(mapping_path))
