"""Browser helpers that drive the admin through its visible controls."""

from axe_playwright_python.sync_playwright import Axe
from django.db import connections
from playwright.sync_api import expect

from landing.campaigns import demo

SITE_URL = "http://testserver"
DEMO_DIRECTORY = demo._DIRECTORY
expect.set_options(timeout=60_000)


class AdminBrowser:
    def __init__(self, page, stack):
        self.page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and self.errors.append(line.text))
        page.goto(f"{stack.url}/admin/campaigns/campaign/")
        page.locator("[name=username]").fill("admin")
        page.locator("[name=password]").fill(stack.password)
        page.locator("[name=password]").press("Enter")
        self.screen = page.locator(".campaigns")
        self.preview = page.frame_locator(".stage iframe")

    def click_control(self, name, within=None):
        scope = within or self.screen
        roles = [scope.get_by_role(role, name=name, exact=True) for role in ("button", "link", "tab")]
        roles[0].or_(roles[1]).or_(roles[2]).click()
        self.page.wait_for_load_state("domcontentloaded")

    def fill_field(self, label, text):
        self.screen.get_by_label(label, exact=True).fill(text)

    def upload_file(self, label, path):
        self.screen.get_by_label(label).and_(self.page.locator("[type=file]")).set_input_files(path)

    def open_section(self, title):
        self.screen.locator(".entries .open:visible", has_text=title).click()

    def get_card(self, variant):
        return self.screen.get_by_role("region", name=variant, exact=True)

    def choose_menu_action(self, variant, action):
        """From the menu on a variant's card."""
        self.get_card(variant).locator("summary").click()
        self.get_card(variant).get_by_role("button", name=action).click()

    def expect_text(self, text):
        expect(self.page.get_by_text(text)).to_be_visible()

    def get_statuses(self):
        return self.screen.locator("section .status")


def route_to_client(page, client):
    """Answer the browser from this process, and stand in for every other site, so that nothing leaves it."""
    connection = connections["default"]

    def handle_request(route, request):
        connections["default"] = connection  # A handler would get a new one, which cannot see this test's transaction.
        if not request.url.startswith(SITE_URL):
            return route.fulfill(content_type="text/javascript", body=f"console.log('{request.url}')")
        kind = request.headers.get("content-type", "")
        response = client.generic(
            request.method, request.url.removeprefix(SITE_URL), request.post_data_buffer or b"", kind
        )
        if response.status_code in (302, 303):  # Playwright does not route the request that follows a redirect.
            return route.fulfill(content_type="text/html", body=f'<meta http-equiv=refresh content="0;{response.url}">')
        return route.fulfill(status=response.status_code, headers=dict(response.headers), body=response.getvalue())

    page.route("**/*", handle_request)


def find_axe_violations(page, **options):
    found = Axe().run(page, **options).response["violations"]
    return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]
