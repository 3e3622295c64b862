import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from harness.campaigns import make_campaign
from landing.pages import phrases
from tests.support.admin_forms import open_settings_tab
from tests.support.visitors import Visitor, process_pending_events


@pytest.mark.parametrize("language", ["de", "fr", "es", "pt", "it", "nl", "ja"])
def test_each_catalog_is_complete_and_compiled(language):
    with (Path(phrases.__file__).parent / "locale" / language / "LC_MESSAGES/django.po").open("rb") as file:
        catalog = {message.id: message.string for message in read_po(file) if message.id}
    assert catalog.keys() == {*phrases.PHRASES.values(), phrases.DEFAULT_CONSENT_TEXT}
    assert phrases.translate_phrases(f"{language}-XX") == {key: catalog[text] for key, text in phrases.PHRASES.items()}
    for text, translated in catalog.items():
        assert set(re.findall(r"{\w+}", text)) == set(re.findall(r"{\w+}", translated))


def test_a_german_campaign_is_german_in_errors_dead_links_and_at_its_end(db, redis, client):
    campaign = make_campaign(language="de")
    assert "Bitte geben Sie eine E-Mail-Adresse" in Visitor(campaign).submit("ann").text
    assert "Seite nicht gefunden" in client.get("/guide/file/nothing/").text
    assert "Page introuvable" in client.get("/nothing/", headers={"Accept-Language": "fr-CA"}).text
    campaign.status = "archived"
    campaign.save()
    process_pending_events()
    page = client.get("/guide/").text
    assert "Dieses Angebot ist beendet" in page and 'lang="de"' in page


def test_any_phrase_can_be_overridden(campaign, editor):
    assert open_settings_tab(editor, campaign, "page").save(language="ar", **{"phrase-invalid_email": "100% {خطأ}"})
    process_pending_events()
    assert "{خطأ}" in Visitor(campaign).submit("ann").text
