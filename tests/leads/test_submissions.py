import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import FILE, make_campaign
from harness.web import DESKTOP
from landing.leads import links
from landing.leads.models import Download, Lead, Submission
from landing.pages.forms import LeadForm
from tests.support.visitors import Visitor, get_totals, process_pending_events


def test_tags_from_the_arrival_are_stored_though_gone_by_the_submit(campaign):
    Visitor(campaign).open("?utm_source=news%20letter&gclid=abc123&other=1").open().submit()
    assert Lead.objects.get().tags == {"utm_source": "news letter", "gclid": "abc123"}


def test_one_person_is_one_lead_whatever_the_letter_case(campaign):
    Visitor(campaign).submit("Ann@Example.com", name="Ann")
    again = Visitor(campaign)
    again.submit(" ann@EXAMPLE.com", name="Someone else")
    assert b"".join(again.download()) == FILE
    process_pending_events()
    assert [(lead.email, lead.answers["name"]) for lead in Lead.objects.all()] == [("Ann@Example.com", "Ann")]
    assert get_totals(campaign) == (2, 1, 0)


@pytest.mark.parametrize("name", ["x" * 5000, "A\0nn"], ids=["long", "nul"])
def test_a_bad_answer_gets_a_message_at_its_field_and_the_rest_is_kept(campaign, name):
    page = Visitor(campaign).submit(name=name, company="Acme")
    assert page.status_code == 200
    assert list(page.context["form"].errors) == ["name"]
    assert 'value="Acme"' in page.text and 'aria-invalid="true"' in page.text
    assert not Lead.objects.exists()


def test_emoji_and_international_addresses_are_accepted(campaign):
    Visitor(campaign).submit("josé@münchen.example", name="José 🎉")
    Visitor(campaign).submit("JOSÉ@xn--mnchen-3ya.example")
    assert [(lead.email, lead.answers["name"]) for lead in Lead.objects.all()] == [("josé@münchen.example", "José 🎉")]


def test_half_a_surrogate_pair_is_refused(campaign):
    form = LeadForm(campaign.variants.first().revision, {"email": "ann@example.com", "name": "Ann \ud83c"})
    assert list(form.errors) == ["name"]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(local=st.text(max_size=6), name=st.text(), phone=st.text("+0123 a", max_size=9))
def test_any_input_is_stored_or_answered_with_a_message(campaign, local, name, phone):
    Lead.objects.all().delete()
    page = Visitor(campaign).submit(f"{local}a@example.com", name=name, phone=phone)
    assert page.status_code == 200
    if page.redirect_chain:
        assert Lead.objects.get().answers["name"] == name.strip()
    else:
        assert page.context["form"].errors


@pytest.mark.parametrize(
    ("email", "message"),
    [
        ("ann@GMail.com", "Please use your work address"),
        ("ann@rival.example", "not open to addresses at rival.example"),
        ("ann@eu.Rival.example", "not open to addresses at eu.Rival.example"),
    ],
)
def test_a_campaign_can_refuse_domains(db, redis, email, message):
    campaign = make_campaign(refuse_free_mail=True, refused_domains="rival.example")
    assert message in Visitor(campaign).submit(email).text
    Visitor(campaign).submit("ann@arrival.example")
    assert [lead.email for lead in Lead.objects.all()] == ["ann@arrival.example"]


def test_a_campaign_can_run_with_no_cookie_at_all(db, redis):
    campaign = make_campaign(use_cookies=False)
    visitor = Visitor(campaign).open("?utm_source=ads")
    responses = [visitor.page, visitor.submit(), visitor.download()]
    assert not any(response.cookies or "Set-Cookie" in response for response in responses)
    assert not visitor.client.cookies
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 1)
    assert Lead.objects.get().tags == {"utm_source": "ads"}


def test_the_lead_records_the_consent_text_that_was_shown(campaign):
    visitor = Visitor(campaign).open()
    campaign.consent_text = "Something else."
    campaign.save()
    process_pending_events()
    visitor.submit()
    assert Lead.objects.get().consent == "You may write to me."


def test_a_mail_scanner_neither_spends_the_link_nor_downloads(campaign, client):
    Visitor(campaign).submit()
    link = links.build_lead_path("from-mail", Lead.objects.get())
    for request in (client.head, client.get, client.get):
        assert request(link, follow=True, HTTP_USER_AGENT=DESKTOP).status_code == 200
    assert not Download.objects.exists()
    assert b"".join(client.post(link, follow=True, HTTP_USER_AGENT=DESKTOP)) == FILE
    assert Download.objects.count() == 1


def test_there_is_no_file_without_a_link_and_it_is_never_indexed(campaign, client):
    visitor = Visitor(campaign)
    thanks, key = visitor.submit(), Submission.objects.get().key
    stored = campaign.file.name
    guesses = [f"{directory}/{stored}" for directory in ("", "/media", "/files", "/static", "/images", "/guide")]
    guesses += [f"/guide/file/c{key}/", f"/guide/file/c{key}~{'0' * 32}/", visitor.file_link.replace(key, "0" * 24)]
    assert {client.get(guess).status_code for guess in guesses} == {404}
    assert "noindex" in thanks["X-Robots-Tag"] and "noindex" in visitor.download()["X-Robots-Tag"]
