"""Send a visitor to a URL variant, with their query string and their token."""

from urllib.parse import quote

from django.http import HttpResponse
from django.utils.encoding import iri_to_uri

TOKEN_PARAMETER = "_leadgen"  # The script tag takes it out of the address bar.
MAX_QUERY_LENGTH = 3000  # With the token, the URL stays under the 8 KB that servers commonly accept.

_QUERY_SIGNS = "%&=+/?:@,;~!$()*"


class RedirectTarget:
    def __init__(self, url: str) -> None:
        address, _, fragment = iri_to_uri(url).partition("#")
        self._prefix, self._fragment = address + ("&" if "?" in address else "?"), fragment and f"#{fragment}"

    def build_response(self, query: str, signed_token: str) -> HttpResponse:
        """`query` is raw, decoded as Latin-1. A crawler has no `signed_token`."""
        if len(query) > MAX_QUERY_LENGTH:
            query = query[:MAX_QUERY_LENGTH].rpartition("&")[0]
        parameters = [quote(query, _QUERY_SIGNS, "latin-1", "replace")] if query else []
        if signed_token:
            parameters.append(f"{TOKEN_PARAMETER}={quote(signed_token, '~/')}")
        location = (self._prefix + "&".join(parameters)).rstrip("?&") + self._fragment
        return HttpResponse(status=302, headers={"Location": location, "Cache-Control": "private, no-store"})
