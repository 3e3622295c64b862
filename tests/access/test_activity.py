from auditlog.models import LogEntry
from bs4 import BeautifulSoup
from django.core.management import call_command

from harness.campaigns import make_campaign
from tests.support.admin_forms import CAMPAIGNS_PATH, open_settings_tab
from tests.support.visitors import Visitor


def read_log(client, search=""):
    """Oldest first, without the time."""
    rows = BeautifulSoup(client.get("/admin/activity/", {"q": search}).text, "html.parser").select("tbody tr")
    return [tuple(cell.text for cell in row.select("td")[1:]) for row in reversed(rows)]


def test_it_says_who_published_changed_exported_and_erased_what(redis, editor, administrator):
    campaign = make_campaign(keys=["a"], status="draft")
    editor.post(f"{CAMPAIGNS_PATH}{campaign.pk}/do/publish/", follow=True)
    editor.post(f"{CAMPAIGNS_PATH}{campaign.pk}/variants/{campaign.variants.get().pk}/pause/", follow=True)  # refused
    assert open_settings_tab(editor, campaign, "privacy").save(consent_text="We keep your details.")
    Visitor(campaign).submit("quillon@example.com")
    editor.post("/admin/leads/lead/export/?q=quillon@example.com", {"format": "csv"}, follow=True)
    administrator.post("/admin/leads/lead/person/", {"email": "quillon@example.com", "export": ""})
    administrator.post("/admin/leads/lead/person/", {"email": "quillon@example.com", "erase": "", "sure": "on"})
    call_command("export_leads", "guide")
    administrator.post(f"/admin/auth/user/{editor.user.pk}/delete/", {"post": "yes"})

    log = read_log(administrator)
    assert [row[:2] for row in log] == [
        ("editor", "Published a campaign: Guide"),
        ("editor", "Changed the privacy settings: Guide"),
        ("editor", "Exported leads"),
        ("admin", "Exported a person’s data"),
        ("admin", "Erased a person"),
        ("Command line", "Exported leads"),
        ("admin", "Deleted a user: editor"),
    ]
    assert "status: draft → live" in log[0][2]
    assert "consent text" in log[1][2]
    assert "quillon" not in str(list(LogEntry.objects.values()))
    assert read_log(administrator, "EDITOR published") == log[:1]


def test_it_names_what_was_created(redis, administrator):
    form = {"name": "CRM", "url": "https://crm.example.com/hook"}
    assert administrator.post("/admin/delivery/destinations/add/webhook/", form).status_code == 302
    assert administrator.post("/admin/auth/user/add/", {"email": "bo@example.com", "role": "Editor"}).status_code == 302
    destination_row, user_row = read_log(administrator)
    assert destination_row[1] == "Added a destination: CRM"
    assert "bo@example.com" in user_row[2]
