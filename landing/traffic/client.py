"""An HTTP client that opens the real page, submits its form and downloads its file."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

import urllib3

from landing.campaigns.combinations import parse_combination
from landing.campaigns.models import Campaign
from landing.pages.forms import STEP_FIELD
from landing.serving import simulation

USER_AGENTS = {
    "desktop": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36",
    "mobile": "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140 Mobile Safari/537.36",
}
# A person would also resubmit after a 503.
_RETRY_ON_503 = urllib3.Retry(
    connect=0, read=0, other=0, status_forcelist=[503], allowed_methods=None, backoff_factor=0.1, raise_on_status=False
)
_VARIANT_PATTERN = re.compile(r'<body[^>]* data-variant="([^"]+)"')
_ACTION_PATTERN = re.compile(r'value="\d+~\d+~([^~"]+)~')  # in the assignment token
_DOWNLOAD_LINK_PATTERN = re.compile(r'data-download href="([^"]+)"')


class SimulationError(Exception):
    """The simulation cannot continue."""


@dataclass(frozen=True)
class Page:
    html: str
    user_agent: str

    @property
    def variant(self) -> str:
        if match := _VARIANT_PATTERN.search(self.html):
            return match[1]
        raise SimulationError("The page names no variant. Is this address a leadgen site?")

    @property
    def combination(self) -> str:
        return parse_combination(match[1]) if (match := _ACTION_PATTERN.search(self.html)) else ""


class SiteClient:
    def __init__(self, url: str, campaign: Campaign, connections: int) -> None:
        self.url = f"{url.rstrip('/')}/{campaign.slug}/"
        self._campaign = campaign
        self._pool = urllib3.PoolManager(maxsize=connections, retries=_RETRY_ON_503, timeout=30)

    def open_page(self, device: str, source: str, at: float) -> Page:
        query = "" if source == "direct" else f"?utm_source={source}"
        return Page(
            self._send_request("GET", self.url + query, USER_AGENTS[device], at, (200,)).data.decode(),
            USER_AGENTS[device],
        )

    def submit_form(self, page: Page, email: str, at: float) -> Page:
        """Send each step of the form, and return the thank-you page."""
        html, previous_step = page.html, None
        while True:
            form = _FormFiller(email)
            form.feed(html)
            step = form.answers.get(STEP_FIELD, "")
            if step == previous_step:
                raise SimulationError(f"The form of the variant {page.variant} refused the simulated answers.")
            response = self._send_request("POST", self.url, page.user_agent, at, (200, 303), urlencode(form.answers))
            if response.status == 303:
                break
            html, previous_step = response.data.decode(), step
        thanks = self._send_request("GET", urljoin(self.url, response.headers["Location"]), page.user_agent, at, (200,))
        return Page(thanks.data.decode(), page.user_agent)

    def download_file(self, thanks: Page, at: float) -> None:
        if link := _DOWNLOAD_LINK_PATTERN.search(thanks.html):
            self._send_request("GET", urljoin(self.url, link[1]), thanks.user_agent, at, (200,))

    def _send_request(
        self, method: str, url: str, user_agent: str, at: float, expected: tuple[int, ...], body: str | None = None
    ) -> urllib3.BaseHTTPResponse:
        headers = {"User-Agent": user_agent, "Content-Type": "application/x-www-form-urlencoded"}
        headers |= simulation.build_simulation_header(self._campaign, at)
        try:
            response = self._pool.request(method, url, body, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise SimulationError(f"{self.url} does not answer. Is the site running? ({error})") from error
        if response.status == 403:
            raise SimulationError(f"{self.url} refused the signature. Use that site's LEADGEN_HOME or settings.")
        if response.status not in expected:
            raise SimulationError(f"{method} {url} answered with the status {response.status}.")
        return response


class _FormFiller(HTMLParser):
    """Fills in a page's form, except for the honeypot field."""

    def __init__(self, email: str) -> None:
        super().__init__()
        self.answers: dict[str, str] = {}
        self._email = email
        self._select = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        field = {name: value or "" for name, value in attrs}
        name = field.get("name", "")
        if tag == "select":
            self._select = name
        elif tag == "option":
            self.answers[self._select] = field.get("value", "")
        elif tag in ("input", "textarea") and field.get("tabindex") != "-1":
            by_type = {
                "hidden": field.get("value", ""),
                **dict.fromkeys(["checkbox", "radio"], field.get("value", "on")),
                "number": "10",
                "tel": "+1 202 555 0100",
            }
            text = self._email if field.get("inputmode") == "email" else "Simulated"
            self.answers[name] = by_type.get(field.get("type", ""), text)
