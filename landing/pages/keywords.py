"""Keywords from the URL in a page's text: `{utm_term|fallback}`, or with a letter case `{utm_term:title|fallback}`."""

import re
import unicodedata
from collections.abc import Callable

MAX_LENGTH = 60  # characters
MAX_WORDS = 8
MAX_DIGITS = 5  # "iso 27001" passes, and no phone number does

LETTER_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: " ".join(word[0].upper() + word[1:] for word in text.split()),
    "sentence": lambda text: text[0].upper() + text[1:],
}
PLACEHOLDER = re.compile(rf"\{{([A-Za-z]\w{{0,39}})(?::({'|'.join(LETTER_CASES)}))?\|([^{{}}<>]{{0,400}})\}}", re.ASCII)

_MATCH_TYPE_MARKS = re.compile(r'(?<!\S)\+|["\[\]]')  # as in +crm, "crm" and [crm], which ad platforms pass on
_SPELLED_URL = re.compile(r"\b(www|https?|dot (com|net|org|io))\b", re.IGNORECASE)
_ALLOWED_SIGNS = frozenset(" -&'’+")


def format_keyword(value: str, letter_case: str | None) -> str:
    """Return `value` for display, or "" if it is too long or could pass for a URL, an address or a phone number."""
    words = _MATCH_TYPE_MARKS.sub("", unicodedata.normalize("NFKC", value[: 4 * MAX_LENGTH])).replace("_", " ").split()
    text = " ".join(words)
    if (
        not 0 < len(text) <= MAX_LENGTH
        or len(words) > MAX_WORDS
        or sum(character.isdigit() for character in text) > MAX_DIGITS
        or not all(character in _ALLOWED_SIGNS or unicodedata.category(character)[0] in "LMN" for character in text)
        or _SPELLED_URL.search(text)
    ):
        return ""
    return LETTER_CASES[letter_case](text) if letter_case else text


def fill_fallbacks(text: str) -> str:
    """For text that is shown with no URL at hand, such as a mail's subject."""
    return PLACEHOLDER.sub(r"\3", text)
