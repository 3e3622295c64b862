"""Everything that data format 1 stored is whole, and works. format1/generate.py shows what that is.

The tests share one site and run in order: those that change the campaign `guide` follow those that compare it.
"""

import csv
import io
import json
from decimal import Decimal

import pytest
from standardwebhooks import Webhook

from harness.avenir import PROPERTIES, run_queue_server
from harness.campaigns import FILE
from harness.stack import wait_until

pytestmark = pytest.mark.end_to_end


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def export_leads(site, campaign):
    return {row["email"]: row for row in parse_csv(site.stack.run_command("export_leads", campaign).stdout)}


def get_results(report):
    counts = ("key", "status", "visitors", "leads", "downloads", "sales")
    return [
        (
            [variant[name] for name in counts],
            Decimal(str(variant["revenue"])),
            [(idea["number"], idea["visitors"], idea["leads"]) for idea in variant["ideas"]],
        )
        for variant in report["variants"]
    ]


def get_webhook_events(site, campaign, email):
    """The events about `email`, verified with the secret that the receiver was given before the upgrade."""
    verifier = Webhook(site.manifest["webhook_secrets"][campaign])
    posts = [(headers, body) for headers, body in site.webhook.posts if json.loads(body)["data"]["email"] == email]
    return [verifier.verify(body, headers) for headers, body in posts]


def test_results_are_unchanged(site):
    assert get_results(site.stack.get_stats("guide")) == get_results(site.manifest["stats"])
    assert site.get_totals("guide", "leads", "downloads", "sales", "revenue") == [4, 1, 3, 1730]


def test_leads_keep_every_exported_column(site):
    exported, expected_rows = export_leads(site, "guide"), parse_csv(site.manifest["leads_csv"])
    assert list(exported) == ["Ann@example.com", "bo@example.com", "waiting@example.com"]
    for expected in expected_rows:
        assert {name: exported[expected["email"]][name] for name in expected} == expected


def test_passwords_and_roles_are_kept(site):
    editor = site.create_client()
    form = editor.get_page("/admin/login/").select_one("form:has([name=password])")
    editor.submit_form(form, username="editor", password=site.manifest["password"])
    assert "Ann@example.com" in editor.get_page("/admin/leads/lead/").text
    assert editor.request("GET", "/admin/auth/user/").status == 403


def test_admin_screens_render_stored_rows(site):
    pk = site.manifest["campaign_ids"]["guide"]
    for path, expected in {
        "": "Guide",
        f"dashboard/{pk}/": "Variant b",
        f"campaigns/campaign/{pk}/change/": "Variant b",
        f"campaigns/campaign/{pk}/variants/1/": "Headline a, rewritten",
        f"campaigns/campaign/{pk}/variants/2/": "Headline b",
        "leads/lead/1/change/": "Ann Ångström",
        "delivery/delivery/": "waiting@example.com",
        "sales/sale/": "D1",
        "sales/imports/": "deals.csv",
        "sales/contacts/": "known@example.com",
        "api/key/": "Website",
        "experiments/": "page3",
    }.items():
        assert expected in str(site.admin.get_page(f"/admin/{path}")), path


def test_waiting_deliveries_are_sent(site):
    [event] = wait_until(lambda: get_webhook_events(site, "guide", "waiting@example.com"))
    assert event["type"] == "lead.created"
    wait_until(lambda: {"waiting@example.com", "sales@example.com"} <= {to[0] for to, _ in site.inbox.mails})


def test_waiting_jobs_of_every_kind_succeed(site):
    jobs = site.manifest["jobs"]
    summaries = {kind: site.wait_for_job(job_id) for kind, job_id in jobs.items()}
    exported = site.admin.request("GET", f"/admin/jobs/{jobs['export']}/file/").data.decode()
    assert [row["email"] for row in parse_csv(exported)] == ["dee@example.com"]
    assert [event["type"] for event in get_webhook_events(site, "webinar", "test@example.com")] == ["lead.test"]
    wait_until(lambda: get_webhook_events(site, "webinar", "fay@example.com"))
    # 3 of the 7 visits were still in Redis. One lead was released, a sale of 7 undone and one of 40 imported.
    wait_until(lambda: site.get_totals("webinar", "visitors", "leads", "sales", "revenue") == [7, 4, 1, 40])
    wait_until(lambda: site.get_totals("demo", "visitors") == [20])
    assert site.create_client().request("GET", "/obsolete/").status == 404
    assert "visits" in summaries["rebuild"]


def test_cookies_keep_their_variant_and_the_custom_layout_renders(site):
    pages = {}
    for key, cookie in site.manifest["cookies"].items():
        for _ in range(10):
            pages[key] = site.create_client(cookie).get_page("/guide/")
            assert pages[key].body["data-variant"] == key
    assert pages["a"].h1.text.strip() == "Headline a, rewritten"
    assert pages["b"].select_one("#house-style").text == "Free guide / Headline b / Guide"
    assert pages["b"].strong.text == "bold"
    assert "We keep your details." in pages["b"].form.text
    assert [option["value"] for option in pages["b"].select("[name=size] option")][-2:] == ["1–10", "More"]
    image = site.create_client().request("GET", pages["b"].select_one("img[alt='The cover']")["src"])
    assert image.headers["Content-Type"].startswith("image/")


def test_sent_links_still_give_the_file(site):
    links, visitor = site.manifest["links"], site.create_client()
    assert visitor.request("GET", links["file"]).data == FILE
    assert visitor.request("GET", visitor.get_page(links["thanks"]).select_one("[data-download]")["href"]).data == FILE
    assert visitor.get_page(links["from-mail"]).form
    assert visitor.post("", {}).data == FILE
    wait_until(lambda: site.get_totals("guide", "downloads") == [2])


def test_an_open_form_and_an_api_token_still_make_leads(site):
    answers = {"email": "late@example.com", "name": "Late", "size": "More"}
    assert b"data-download" in site.create_client().post("/guide/", site.manifest["open_form"] | answers).data
    decision = site.manifest["decision"]
    assert site.call_api("decide", {"campaign": "guide", "visitor": "user-17"})["variant"] == decision["variant"]
    site.call_api("leads", {"token": decision["token"], "email": "api@example.com"})
    leads = export_leads(site, "guide")
    assert [leads["late@example.com"][name] for name in ("variant", "revision", "size")] == ["a", "1", "More"]
    assert leads["api@example.com"]["visitor"] == "user-17"
    visitor_count = sum(variant["visitors"] for variant in site.manifest["stats"]["variants"])
    wait_until(lambda: site.get_totals("guide", "visitors", "leads") == [visitor_count, 6])


def test_a_correction_can_be_undone(site):
    site.stack.run_command("undo_import", site.manifest["correction_import"])
    wait_until(lambda: site.get_totals("guide", "sales", "revenue") == [3, 1230])


def test_the_saved_column_mapping_is_applied(site):
    content = f"Alpha,Beta,Gamma,Delta\nM3,fay@example.com,500,{site.manifest['today']}"
    form = site.admin.get_page("/admin/sales/upload/").select_one("form:has([type=file])")
    form = site.admin.submit_form(form, file=("more.csv", content)).select_one("form:has([name=import])")
    site.admin.submit_form(form, **{"import": ""})
    site.wait_for_current_job()
    wait_until(lambda: site.get_totals("webinar", "sales", "revenue") == [2, 540])


def test_an_erased_person_is_not_restored_by_an_old_sale(site):
    sale = {"id": "D3", "date": "2020-01-01", "amount": "1", "currency": "USD", "emails": ["erased@example.com"]}
    site.call_api("sales", {"source": "crm", "sales": [sale]})
    assert "D3" in site.admin.get_page("/admin/sales/sale/").text
    person = json.loads(site.stack.run_command("export_person", "erased@example.com").stdout)
    assert (person["leads"], person["sales"]) == ([], [])


def test_erasure_reaches_jobs_from_before_the_upgrade(site):
    finished, failed = site.manifest["finished_job"], site.manifest["failed_job"]

    def read_jobs():
        return str(site.execute_sql(f"SELECT arguments, result FROM jobs_job WHERE id IN ({finished}, {failed})"))

    assert b"fay@example.com" in site.admin.request("GET", f"/admin/jobs/{finished}/file/").data
    assert "fay" in read_jobs() and "unreadable-amount" in read_jobs()
    site.stack.run_command("erase_person", "fay@example.com", "--yes")
    assert site.admin.request("GET", f"/admin/jobs/{finished}/file/").status == 404
    assert "fay" not in read_jobs() and "unreadable-amount" not in read_jobs()


def test_a_promotion_can_be_undone(site):
    campaign_url = f"/admin/campaigns/campaign/{site.manifest['campaign_ids']['webinar']}/change/"
    site.admin.submit_form(site.admin.get_page(campaign_url).select_one("form[action*=undo-promotion]"))
    assert [variant["status"] for variant in site.call_api("campaigns/webinar/figures")["variants"]] == ["live"] * 2


def test_the_queue_learner_resumes_from_its_snapshot(site, tmp_path):
    redis, properties = site.queue_redis, tmp_path / "avenir.properties"
    properties.write_text(PROPERTIES.format(port=redis.port, learner="intervalEstimator", threads=1))
    with run_queue_server(properties, site.stack.environment):
        redis.lpush("eventQueue", *[f"session{number},{number}" for number in range(50)])
        wait_until(lambda: redis.llen("actionQueue") == 50)
    assert {line.partition(b",")[2] for line in redis.rpop("actionQueue", 50)} == {b"page3"}


def test_aggregates_match_the_visits_and_nothing_failed(site):
    site.stack.run_command("rebuild", "--check")
    assert "Traceback" not in site.stack.log.read_text()
