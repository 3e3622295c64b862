import io
import json
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from harness.campaigns import make_campaign
from landing.jobs.models import Job
from landing.leads import privacy, retention, signals, tasks
from landing.leads.models import Download, Lead, SpamSignal
from landing.leads.services import mark_as_spam
from landing.operations.consistency import check_aggregates
from landing.rewards.models import Reward, Visit
from landing.serving import visit_buffer
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, get_totals, process_pending_events

PERSON = "/admin/leads/lead/person/"


def convert(campaign, email, **answers):
    visitor = Visitor(campaign)
    visitor.submit(email, **answers)
    b"".join(visitor.download())
    return visitor


def find_personal_data(visitors):
    return [model.objects.filter(visitor__in=visitors).count() for model in (Lead, Visit, Reward)]


@pytest.fixture
def listen():
    connected = []

    def connect_receiver(signal, receiver):
        signal.connect(receiver)
        connected.append((signal, receiver))

    yield connect_receiver
    for signal, receiver in connected:
        signal.disconnect(receiver)


def test_a_persons_export_has_all_campaigns_and_nobody_else(campaign, listen):
    convert(campaign, "Ann@example.com", name="Zoë")
    convert(make_campaign("other"), "ann@example.com")
    convert(campaign, "joann@example.com")
    process_pending_events()
    listen(signals.collecting, lambda address, **_: {"notes": [address]})
    out = io.StringIO()
    call_command("export_person", " ANN@example.com", stdout=out)
    found = json.loads(out.getvalue())
    assert [(lead["campaign"], len(lead["downloads"])) for lead in found["leads"]] == [("guide", 1), ("other", 1)]
    assert found["leads"][0]["answers"]["name"] == "Zoë"
    assert (len(found["visits"]), len(found["rewards"]), found["notes"]) == (2, 4, ["ann@example.com"])
    assert "joann" not in out.getvalue()
    assert signed_in("Admin").post(PERSON, {"email": "ann@example.com", "export": ""}).json() == found


@pytest.mark.parametrize(
    "before", [process_pending_events, visit_buffer.flush_buffer], ids=["counted", "still in the stream"]
)
def test_erasing_a_person_leaves_only_the_counts(campaign, listen, before):
    other = make_campaign("other")
    ann = convert(campaign, "Ann@example.com")
    convert(other, "ann@example.com")
    convert(campaign, "bob@example.com")
    before()
    visitors, heard = [lead.visitor for lead in privacy.get_leads_by_email("ann@example.com")], []
    listen(signals.erasing, lambda leads, address, **_: heard.append((len(leads), address, Lead.objects.count())))

    signed_in("Admin").post(PERSON, {"email": "ANN@example.com", "erase": "", "sure": "on"})
    process_pending_events()
    assert heard == [(2, "ann@example.com", 3)]
    assert find_personal_data(visitors) == [0, 0, 0]
    assert [model.objects.count() for model in (Lead, Download, SpamSignal)] == [1, 1, 1]
    assert (get_totals(campaign), get_totals(other)) == ((2, 2, 2), (1, 1, 1))
    assert not check_aggregates(campaign) and not check_aggregates(other)
    assert ann.download().status_code == 404


def test_someone_who_shared_the_browser_keeps_their_lead_and_its_reward(campaign):
    shared = Visitor(campaign)
    shared.submit("ann@example.com")
    shared.submit("bob@example.com")
    process_pending_events()
    privacy.erase_person("ann@example.com")
    shared.download()
    process_pending_events()
    assert get_totals(campaign) == (2, 2, 1)
    mark_as_spam(Lead.objects.get())
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 0)


def test_erasing_takes_job_files_searches_and_log_entries(campaign, editor, finish):
    convert(campaign, "ann@example.com")
    job = finish(editor.post("/admin/leads/lead/export/?q=ann@example.com", {"format": "csv"}))
    LogEntry.objects.log_actions(editor.user.pk, Lead.objects.all(), action_flag=2)
    kept = ["joann@example.com", "ann@example.com.au"]
    for name in ["Sale to Ann@example.com.", *kept]:
        LogEntry.objects.create(user=editor.user, object_repr=name, action_flag=2)
    call_command("erase_person", "ann@example.com", "--yes", stdout=io.StringIO())
    assert not default_storage.exists(job.file.name)
    assert "ann@" not in str(list(Job.objects.values()))
    assert "was erased" in editor.get(job.get_absolute_url()).text
    assert [entry.object_repr for entry in LogEntry.objects.order_by("pk")] == kept


def test_nothing_is_erased_without_confirmation(campaign):
    convert(campaign, "ann@example.com")
    with pytest.raises(CommandError, match="Found leads: 1"):
        call_command("erase_person", "ann@example.com")
    with pytest.raises(CommandError, match="invalid"):
        call_command("erase_person", "", "--yes")
    assert "Kept about" in signed_in("Admin").post(PERSON, {"email": "ann@example.com", "erase": ""}).text
    assert Lead.objects.exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's files")
def test_erased_text_does_not_linger_in_the_database_files(transactional_db, campaign):
    def read_database_files():
        database = Path(connection.settings_dict["NAME"])
        return b"".join(file.read_bytes() for file in [database, Path(f"{database}-wal")]).lower()

    convert(campaign, "quillon@example.com", company="Zanzibar Widgets")
    convert(campaign, "bob@example.com")
    process_pending_events()
    assert b"quillon" in read_database_files() and b"zanzibar" in read_database_files()
    privacy.erase_person("quillon@example.com")
    assert b"quillon" not in read_database_files() and b"zanzibar" not in read_database_files()


def test_retention_deletes_only_old_leads_of_campaigns_that_ask_for_it(db, redis, listen):
    brief, lasting = make_campaign(retention_days=30), make_campaign("other")
    for number in range(5):
        last = convert(brief, f"old{number}@example.com")
    convert(lasting, "old0@example.com")
    Lead.objects.update(created_at=timezone.now() - timedelta(days=30, minutes=1))
    visitors = list(brief.leads.order_by("pk").values_list("visitor", flat=True))
    last.submit("young@example.com")
    Lead.objects.filter(email="young@example.com").update(created_at=timezone.now() - timedelta(days=29, hours=23))
    process_pending_events()
    heard = []
    listen(signals.erasing, lambda leads, address, **_: heard.append((len(leads), address)))

    with patch.object(retention, "BATCH_SIZE", 2):
        tasks.apply_retention()
        tasks.apply_retention()
    process_pending_events()
    assert heard == [(2, None), (2, None), (1, None)]
    assert [lead.email for lead in brief.leads.all()] == ["young@example.com"]
    assert lasting.leads.count() == 1
    assert find_personal_data(visitors) == [0, 0, 0]
    assert find_personal_data([brief.leads.get().visitor]) == [1, 1, 1]
    assert get_totals(brief) == (6, 6, 5)
    assert not check_aggregates(brief)
