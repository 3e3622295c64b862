"""Generate the data format 1 fixture in this directory. It runs on commit d1c0d8f, and uses that commit's names.

    cd CHECKOUT_OF_d1c0d8f && .venv/bin/python PATH/TO/generate.py

backup.tar.gz      the output of `backup`: SQLite database, uploads, custom layout and secret key
postgresql.sql.gz  the same rows in PostgreSQL, from `pg_dump`
redis.aof.gz       the private Redis: histograms, weights, queued jobs and visits that are not in SQL yet
manifest.json      what clients hold (cookies, links, keys), row ids, and the output of that commit's commands
"""

import gzip
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from datetime import date
from pathlib import Path

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
PASSWORD = "format one password"
WEBHOOK_URL = "http://127.0.0.1:9/hook"  # Never contacted: no worker runs here.
FIELDS = [
    {"name": "name", "label": "Full name", "kind": "text", "required": False},
    {"name": "email", "label": "Work email", "kind": "email", "required": True},
    {"name": "size", "label": "Company size", "kind": "choice", "required": False, "choices": ["1–10", "More"]},
    {"name": "wants_call", "label": "Call me", "kind": "checkbox", "required": False},
]
LAYOUT = """{# Our house style. #}
{% extends "pages/base.html" %}
{% block style %}.card { padding: 2rem }{% endblock %}
{% block content %}
<p id="house-style">{{ revision.eyebrow }} / {{ revision.headline }} / {{ campaign.name }}</p>
<div>{% include "pages/intro.html" %}{% include "pages/text.html" %}{% include "pages/image.html" %}</div>
<div class="card">{% include "pages/form.html" %}</div>
{% endblock %}
"""
UNKNOWN_HEADER = "Alpha,Beta,Gamma,Delta"  # Columns that only the saved mapping can identify.
COLUMN_MAPPING = {"column_id": "0", "column_email": "1", "column_amount": "2", "column_date": "3"}


def run_command(*arguments, **environment):
    command = [sys.executable, "manage.py", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def create_campaigns(home):
    from django.core.files.base import ContentFile
    from PIL import Image

    from landing.campaigns import lifecycle
    from landing.campaigns.models import Revision
    from tests.support.visitors import make_campaign

    (home / "templates/layouts").mkdir(parents=True)
    (home / "templates/layouts/house.html").write_text(LAYOUT)
    Image.new("RGB", (8, 6), "teal").save(image := io.BytesIO(), "PNG")
    guide = make_campaign(
        "guide",
        ("a",),
        FIELDS,
        consent_text="We keep your details.",
        notify="sales@example.com",
        time_zone="Asia/Tokyo",
    )
    revision = Revision(
        layout="house",
        eyebrow="Free guide",
        headline="Headline b",
        text="Some **bold** text",
        image=ContentFile(image.getvalue(), "cover.png"),
        image_alt="The cover",
        fields=FIELDS,
    )
    revision.measure_image()
    guide.variants.create(key="b", name="Variant b", status="live").revise(revision, new_idea=True)
    webinar = make_campaign("webinar", ("a", "b"), FIELDS)
    lifecycle.promote(webinar.variants.get(key="a"))
    return guide, webinar, make_campaign("demo", is_demo=True), make_campaign("obsolete", status="archived")


def open_variant(campaign, key, query=""):
    """Return a new visitor who was assigned the variant `key`."""
    from tests.support.visitors import Visitor

    while (visitor := Visitor(campaign).open(query)).variant != key:
        pass
    return visitor


def create_leads(guide, webinar):
    from landing.campaigns.models import Campaign
    from landing.delivery.models import Delivery, WebhookSecret
    from landing.leads import links
    from landing.leads.forms import TRAP
    from landing.leads.models import Lead
    from tests.support.visitors import Visitor, hidden_fields, settle

    ann = open_variant(guide, "a", "?utm_source=linkedin&utm_campaign=spring")
    ann.submit("Ann@example.com", name="Ann Ångström", size="1–10", wants_call="on")
    ann.download()
    open_form = hidden_fields(open_variant(guide, "a").page.text)
    variant = guide.variants.get(key="a")
    for headline, new_idea in [("Headline a, corrected", False), ("Headline a, rewritten", True)]:
        variant.revision.headline = headline
        variant.revise(variant.revision, new_idea=new_idea)
    settle()
    bo = open_variant(guide, "b")
    bo.submit("bo@example.com", name="Bo")
    open_variant(guide, "a").submit("erased@example.com", name="Erased Person")
    cookies = {key: open_variant(guide, key).page["Set-Cookie"].partition(";")[0] for key in "ab"}
    for name in ("dee", "eli", "fay"):
        Visitor(webinar).submit(f"{name}@example.com")
    Visitor(webinar).submit("held@example.com", **{TRAP: "filled in"})
    Delivery.objects.update(state="sent")

    for campaign in Campaign.objects.filter(slug__in=["guide", "webinar"]):
        campaign.webhook_url = WEBHOOK_URL
        campaign.save()
    settle()
    open_variant(guide, "b").submit("waiting@example.com", name="Waiting Delivery")
    settle()
    bo_lead = Lead.objects.get(address="bo@example.com")
    return {
        "cookies": cookies,
        "open_form": open_form,
        "links": {name: links.path(name, bo_lead) for name in ("thanks", "file", "from-mail")},
        "webhook_secrets": {campaign.slug: WebhookSecret.of(campaign) for campaign in (guide, webinar)},
    }


def upload_sales(admin, *rows, **options):
    """Upload a file with UNKNOWN_HEADER, and submit its column mapping. This queues a job."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    file = SimpleUploadedFile("deals.csv", "\n".join([UNKNOWN_HEADER, *rows]).encode())
    mapping_url = admin.post("/admin/sales/upload/", {"file": file}).url
    return get_job_id(admin.post(mapping_url, COLUMN_MAPPING | {"time_zone": "UTC", "currency": "USD"} | options))


def get_job_id(response):
    return int(re.fullmatch(r"/admin/jobs/(\d+)/", response.url)[1])


def create_sales(admin, home, today):
    from landing.jobs import running

    def import_file(command, *lines, options=()):
        (path := home / "import.csv").write_text("\n".join(lines))
        return int(re.search(r"undo_import (\d+)", run_command(command, path, *options))[1])

    def import_deals(source, *rows):
        return import_file("import_sales", "id,email,amount,date", *rows, options=["--source", source])

    import_file("import_contacts", "email", "known@example.com")
    import_deals("crm", f"D1,ann@example.com,1000,{today}", f"D2,erased@example.com,200,{today}")
    correction = import_deals("crm", f"D1,ann@example.com,1500,{today}")
    running.run(upload_sales(admin, f"M1,bo@example.com,30,{today}", source="mapped"), 0)
    run_command("erase_person", "erased@example.com", "--yes")
    running.run(failed_job := upload_sales(admin, f"M9,dee@example.com,unreadable-amount,{today}"), 0)
    unneeded = import_deals("shop", f"S1,eli@example.com,7,{today}")
    return {"correction_import": correction, "unneeded_import": unneeded, "failed_job": failed_job}


def queue_jobs(admin, today, unneeded_import, webinar, demo, obsolete):
    """Queue one job of every kind, through the admin where it has a button."""
    from landing.jobs import running
    from landing.leads.models import Lead
    from landing.rewards import rebuild

    def start(url, **data):
        return get_job_id(admin.post(url, data))

    webhook_url, newest = f"/admin/delivery/delivery/webhook/{webinar.pk}/", Lead.objects.latest("pk").pk
    return {
        "export": start("/admin/leads/lead/export/?q=dee", format="csv"),
        "test_webhook": start(webhook_url, test=""),
        "send_earlier": start(webhook_url, earlier=""),
        "review": start("/admin/leads/lead/review/?status__exact=held", decision="release", all_up_to=newest),
        "undo_import": start(f"/admin/sales/imports/{unneeded_import}/undo/"),
        "import": upload_sales(admin, f"M2,dee@example.com,40,{today}", source="mapped"),
        "rebuild": running.start(rebuild.job, "Count the days again", admin.user, campaign_id=webinar.pk).pk,
        "delete": start(f"/admin/campaigns/campaign/{obsolete.pk}/delete/", address=obsolete.slug),
        "simulate": start(f"/admin/simulate/{demo.pk}/", visitors=20, **{"rate-a": 10, "rate-b": 50}),
    }


def train_queue_learners(home):
    """Return the port in the experiments' names. In each experiment page3 earns most."""
    from landing.queues import properties, snapshots
    from landing.queues.server import Server
    from tests.support.avenir import PROPERTIES, redis_on_a_port

    with redis_on_a_port() as redis:
        for learner in [*properties.AVENIR_IDS, "interval_estimate"]:
            (path := home / "avenir.properties").write_text(
                PROPERTIES.format(port=redis.port, learner=learner, threads=1)
            )
            server = Server(properties.read(path))
            snapshots.take(server.shared, experiment := snapshots.experiment_of(server.shared))
            redis.lpush("rewardQueue", *["page1,1", "page2,2", "page3,80"] * 40)
            redis.lpush("eventQueue", "session,1")
            while redis.llen("rewardQueue") or redis.llen("eventQueue"):
                server.step()
            snapshots.take(server.shared, experiment)
        return redis.port


def create_data(home):
    from django.contrib.auth.models import User
    from django.test import Client

    from landing.jobs import running
    from landing.sales import tasks
    from landing.serving import outbox
    from tests.support.staff import signed_in
    from tests.support.visitors import Visitor, settle

    today = date.today()  # noqa: DTZ011
    admin = signed_in("Admin")
    signed_in("Editor")
    for user in User.objects.all():
        user.set_password(PASSWORD)
        user.save()
    admin.force_login(User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend")
    guide, webinar, demo, obsolete = create_campaigns(home)
    manifest = {"today": str(today), "password": PASSWORD, "session": admin.cookies["sessionid"].value}
    manifest["campaign_ids"] = {campaign.slug: campaign.pk for campaign in (guide, webinar)}
    manifest |= create_leads(guide, webinar) | create_sales(admin, home, today)
    scopes = ["decide", "leads", "rewards", "sales", "figures"]
    manifest["api_key"] = run_command("api_key", "create", "Website", "--scope", *scopes).strip()
    authorization = {"Authorization": f"Bearer {manifest['api_key']}"}
    visit = {"campaign": "guide", "visitor": "user-17"}
    manifest["decision"] = Client().post("/api/v1/decide", visit, "application/json", headers=authorization).json()
    settle()
    tasks.catch_up()
    manifest["finished_job"] = get_job_id(admin.post("/admin/leads/lead/export/?q=fay", {"format": "csv"}))
    running.run(manifest["finished_job"], 0)
    manifest["queue_port"] = train_queue_learners(home)
    manifest["jobs"] = queue_jobs(admin, today, manifest.pop("unneeded_import"), webinar, demo, obsolete)
    for _ in range(3):
        Visitor(webinar).open()
    outbox.flush()
    manifest["stats"] = json.loads(run_command("stats", "guide", "--json"))
    manifest["leads_csv"] = run_command("export_leads", "guide")
    return manifest


def write_compressed(name, content):
    (OUTPUT_DIRECTORY / name).write_bytes(gzip.compress(content, mtime=0))


def dump_redis(home):
    """Write plain commands, which every Redis version can load. Keys that name this machine are left out."""
    from landing import store
    from tests.support.stack import eventually

    redis = store.client()
    for consumer in redis.xinfo_consumers(store.VISITS, store.COUNTERS):
        redis.xgroup_delconsumer(store.VISITS, store.COUNTERS, consumer["name"])
    redis.delete(*[key for key in redis.scan_iter() if not key.startswith(("leadgen:", "rq:"))])
    redis.config_set("aof-use-rdb-preamble", "no")
    redis.bgrewriteaof()
    write_compressed("redis.aof.gz", eventually(lambda: list(home.glob("redis/*/*.base.aof")))[0].read_bytes())


def dump_postgresql():
    from tests.support import postgres
    from tests.support.stack import free_port

    with postgres.server(free_port()) as url:
        run_command("copy_from_sqlite", DATABASE_URL=url)
        dump = subprocess.check_output([postgres.program("pg_dump"), "--no-owner", "--inserts", url])
    write_compressed("postgresql.sql.gz", re.sub(rb"(?m)^(--|\\|SET transaction_timeout).*\n", b"", dump))


def main():
    with ExitStack() as cleanup:
        home = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        os.environ |= {"LEADGEN_HOME": str(home), "EMAIL_URL": "smtp://127.0.0.1:9"}
        sys.path.insert(0, ".")
        import django

        from leadgen.launcher import redis_server

        django.setup()
        from django.conf import settings

        from landing import store
        from tests.support.stack import eventually, redis_answers

        settings.ALLOWED_HOSTS.append("testserver")
        cleanup.callback(subprocess.Popen(redis_server.command()).kill)
        eventually(lambda: redis_answers(store.client()))
        run_command("migrate")
        manifest = create_data(home)
        (OUTPUT_DIRECTORY / "manifest.json").write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")
        run_command("backup", OUTPUT_DIRECTORY / "backup.tar.gz")
        dump_redis(home)
        dump_postgresql()


if __name__ == "__main__":
    main()
