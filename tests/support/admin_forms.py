"""The editor's forms, filled in as a browser would: from what the page holds."""

from io import BytesIO

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

CAMPAIGNS_PATH = "/admin/campaigns/campaign/"


def make_image(size=(40, 20), format="PNG", name="picture.png", mode="RGB", colour="red", **options):
    data = BytesIO()
    Image.new(mode, size, colour).save(data, format, **options)
    return SimpleUploadedFile(name, data.getvalue())


class AdminForm:
    def __init__(self, client, path):
        self.client, self.path = client, path
        self._parse_response(client.get(path))

    def _parse_response(self, response):
        assert response.status_code == 200
        self.html = BeautifulSoup(response.text, "html.parser")
        self.html.template and self.html.template.decompose()
        self.errors = " ".join(node.text for node in self.html.select(".problem, .refused")).strip()
        self.values = {}
        for control in self.html.select(".campaigns form[enctype] [name]:not([disabled], [type=file])"):
            if control.name == "textarea":
                value = control.text.removeprefix("\n").replace("\n", "\r\n")
            elif control.name == "select":
                value = (control.select_one("[selected]") or control.option)["value"]
            elif control["type"] in ("checkbox", "radio"):
                value = control.get("value", "on") if control.has_attr("checked") else None
            else:
                value = control.get("value", "")
            if value is not None:
                self.values.setdefault(control["name"], []).append(value)

    def post(self, **changes):
        values = {name: value for name, value in (self.values | changes).items() if value is not None}
        return self.client.post(self.path, values)

    def save(self, **changes):
        """Whether it was saved. If not, this is now the form that came back."""
        response = self.post(**changes)
        if response.status_code != 302:
            self._parse_response(response)
        return response.status_code == 302


def open_settings_tab(client, campaign, tab):
    return AdminForm(client, f"{CAMPAIGNS_PATH}{campaign.pk}/settings/{tab}/")


def open_editor(client, variant):
    return AdminForm(client, variant.get_absolute_url())


def get_current_revision(variant):
    variant.refresh_from_db()
    return variant.revision


def build_field_rows(*labels, kind="text"):
    """The inputs of the email row, followed by new rows."""
    values = {"fields": ["1"]}
    for number, label in enumerate(labels, 100):
        values["fields"].append(number)
        values |= {f"fields-{number}-label": label, f"fields-{number}-kind": kind}
    return values


def upload_image(client, file=None):
    """Add an image to the library, and return its storage name."""
    return client.post("/admin/brand/uploads/image/", {"file": file or make_image()}).json()["name"]
