"""The UTM tags and click ids in a page's URL. They travel in the assignment token until there is a lead."""

import codecs
import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes

UTM = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "utm_id")
CLICK_IDS = ("gclid", "gbraid", "wbraid", "dclid", "msclkid", "fbclid", "li_fat_id", "ttclid", "twclid")
NAMES = UTM + CLICK_IDS

MAX_VALUE = 500  # characters of one tag, as it is written in the URL
MAX_TOTAL = 2500  # of all tags; a cookie holds 4,096 bytes
MAX_QUERY_LENGTH = 10_000

_NAME = "|".join(NAMES)
# Mail programs and link builders write "&" as "&amp;", escape it, or append a second "?".
_BROKEN_SEPARATOR = re.compile(
    rf"&(?:amp(?:;|%3B)|#0*38;)+|\?(?=\w+=)|(?:%26(?:amp%3B)?|%3F|;)(?=(?:{_NAME})(?:=|%3D))", re.IGNORECASE
)
_TAG = re.compile(rf"(?:^|[&?])({_NAME})(?:=|%3D)([^&]{{1,{MAX_VALUE}}})", re.IGNORECASE)
_UNSAFE = re.compile(r"[^\w%+.-]", re.ASCII)
_CUT_ESCAPE = re.compile(r"%[0-9a-fA-F]\Z|(?<=%[0-9a-fA-F]{2})%\Z")
_TRAILING_PUNCTUATION = re.compile(r"(?:[.,;!\]>]|%20|%C2%A0){1,5}\Z", re.IGNORECASE)


@lru_cache(maxsize=1024)
def extract_tags(query: str) -> str:
    """Return the known tags of a raw query string, as a query string that is safe in a cookie and in an attribute."""
    query = _strip_sentence_punctuation(_BROKEN_SEPARATOR.sub("&", query[:MAX_QUERY_LENGTH]))
    tags = {}
    for name, value in _TAG.findall(query):
        if _UNSAFE.search(value):
            # WSGI decodes raw bytes as Latin-1. `quote` keeps "~", which separates the fields of a token.
            value = quote(value.encode("latin-1", "replace"), safe="%+").replace("~", "%7E")
        tags[name.lower()] = value
    return truncate_tags("&".join(f"{name}={value}" for name, value in tags.items()), MAX_TOTAL)


def truncate_tags(tags: str, max_length: int) -> str:
    """Drop whole tags from the end until the query string `tags` has at most `max_length` characters."""
    return tags if len(tags) <= max_length else tags[: max_length + 1].rpartition("&")[0]


def decode_tags(tags: str) -> dict[str, str]:
    values = {name: _decode_value(value) for name, _, value in (tag.partition("=") for tag in tags.split("&"))}
    return {name: value for name, value in values.items() if value}


def _decode_value(value: str) -> str:
    """A value may be cut inside an escape or a UTF-8 sequence, and then loses only that character."""
    data = unquote_to_bytes(_CUT_ESCAPE.sub("", value).replace("+", " "))
    return codecs.getincrementaldecoder("utf-8")("replace").decode(data).replace("\0", "")


def _strip_sentence_punctuation(query: str) -> str:
    """A link at the end of a sentence, or in parentheses, takes that punctuation along."""
    query = _TRAILING_PUNCTUATION.sub("", query)
    if query.endswith(")") and query.count(")") > query.count("("):
        return _TRAILING_PUNCTUATION.sub("", query[:-1])
    return query
