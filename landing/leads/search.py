"""A lead's search text. It is short and indexed, so a search reads only the index."""

from typing import Any
from unicodedata import combining, normalize

from django.db import models

from landing.core.emails import clean_email_text
from landing.leads import phones

MAX_SEARCH_TEXT_LENGTH = 600  # characters; at four bytes each they still fit an entry of a PostgreSQL index


def split_query(query: str) -> list[list[str]]:
    """Return groups of words. A lead matches if its search text holds all the words of any group."""
    groups = [list(dict.fromkeys(fold_text(clean_email_text(query)).split()))]
    if digits := phones.get_search_digits(query, with_country_code=False).lstrip("0"):
        groups.append([digits])
    return groups


def fold_text(text: str) -> str:
    """Without case or accents, so that "muller" finds "Müller" in either database."""
    if text.isascii():
        return text.lower()
    return "".join(character for character in normalize("NFKD", text) if not combining(character)).casefold()


class SearchTextField(models.TextField):
    """Fills itself whenever the lead is written, by `bulk_create` too."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        lead = model_instance
        texts = [*lead.answers.values(), lead.tags.get("utm_source"), lead.tags.get("utm_campaign")]
        # Shortest first, so that truncation cuts a long answer and not a name.
        texts = sorted((text for text in texts if text and isinstance(text, str)), key=len)
        digits = filter(None, (phones.get_search_digits(text, with_country_code=True) for text in texts))
        search_text = fold_text(" ".join([clean_email_text(lead.email), *digits, *texts]))[:MAX_SEARCH_TEXT_LENGTH]
        setattr(lead, self.attname, search_text)
        return search_text
