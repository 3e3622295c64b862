import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.stack import Stack
from landing.delivery.models import Delivery
from landing.leads.models import Lead
from landing.serving import visit_buffer
from leadgen.logs import RedactingFormatter
from tests.support.visitors import Visitor, process_pending_events


def fetch_metrics(client):
    families = text_string_to_metric_families(client.get("/metrics", headers={"Authorization": "Bearer t"}).text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_metrics_and_the_status_page_show_lag_drops_and_failures(campaign, client, admin_client, settings):
    settings.METRICS_TOKEN = "t"
    Visitor(campaign).submit()
    Visitor(campaign, "Googlebot").open()
    visit_buffer.flush_buffer()
    Delivery.objects.create(lead=Lead.objects.get(), kind="webhook", state="failed")
    behind = fetch_metrics(client)
    assert behind["leadgen_queue_length", "visits"] == behind["leadgen_drops_total", "crawler"] == 1
    assert behind["leadgen_queue_lag_seconds", "visits"] > 0
    assert behind["leadgen_failed_deliveries", "webhook"] == 1
    process_pending_events()
    assert fetch_metrics(client)["leadgen_queue_lag_seconds", "visits"] == 0
    assert ("leadgen_weights_age_seconds", "guide") in fetch_metrics(client)
    assert "1 message could not be delivered." in admin_client.get("/admin/status/").text


@pytest.mark.parametrize(("token", "header"), [("", ""), ("", "Bearer "), ("t", ""), ("t", "Bearer u"), ("t", "é")])
def test_metrics_need_the_token(client, settings, token, header):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": header}).status_code == 403


def test_a_log_line_keeps_no_address_or_link():
    link = f"a{'1' * 24}~{'f' * 32}"
    message = f"<josé@münchen.example> 203.0.113.9 2001:db8::7 /guide/file/{link}/ at 12:30:45\nDETAIL:  Key (x)=(Ann)"
    line = RedactingFormatter().format(logging.makeLogRecord({"msg": message}))
    assert line == "<[hidden]> [hidden] [hidden] /guide/file/[hidden]/ at 12:30:45\nDETAIL:  [hidden]"


def test_the_documented_production_settings_pass_the_deployment_checks(tmp_path):
    site = Stack(tmp_path, LEADGEN_URL="https://pages.example.com", LEADGEN_HSTS_SUBDOMAINS="true")
    assert "no issues" in site.run_command("check", "--deploy", "--fail-level=WARNING").stdout
