"""Remove everything from a page that can run a script."""

import re

from django.core.exceptions import ValidationError
from selectolax.lexbor import LexborHTMLParser

from landing.pages.uploaded import dom

MAX_PASSES = 4

_SCRIPT_ELEMENTS = "script, object, embed, applet, frame, frameset, template, xmp, noembed, noframes, plaintext"
_SCRIPT_URL = re.compile(r"(?:\A|;)(?:javascript|vbscript):", re.IGNORECASE)
_IGNORED_IN_URLS = re.compile(r"[\x00-\x20]")


def count_scripts(document: LexborHTMLParser) -> int:
    handlers = sum(name.startswith("on") for node in document.css("*") for name in node.attributes)
    return len(document.css("script:not([type*=json])")) + handlers


def remove_scripts(html: str) -> str:
    """Markup can change its meaning when it is serialized and parsed again, so this repeats until it is stable."""
    for _ in range(MAX_PASSES):
        document = LexborHTMLParser(html)
        dom.remove_elements(document, _SCRIPT_ELEMENTS)
        # Its content is what the page shows without scripts. Browsers and this parser also disagree on where it ends.
        for noscript in reversed(document.css("noscript")):
            noscript.unwrap(delete_empty=True)
        for node in document.css("*"):
            names = [name for name, value in node.attributes.items() if _is_script_attribute(name, value or "")]
            dom.remove_attributes(node, *names)
        if (cleaned := document.html or "") == html:
            return html
        html = cleaned
    raise ValidationError("The page's markup is too broken to remove its scripts safely.")


def _is_script_attribute(name: str, value: str) -> bool:
    return name.startswith("on") or name == "srcdoc" or bool(_SCRIPT_URL.search(_IGNORED_IN_URLS.sub("", value)))
