"""The wheel, built from the source archive and installed into an empty environment outside the checkout."""

import re
import subprocess
import sys

from uv import find_uv_bin

from harness.stack import CHECKOUT, Stack, wait_until
from harness.web import WebVisitor


class Installed(Stack):
    def _build_command(self, *arguments):
        return [str(self.home.parent / "environment/bin/leadgen"), *map(str, arguments)]


def test_the_installed_wheel_runs_the_main_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run_uv(*arguments):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)

    run_uv("build", CHECKOUT, "--out-dir=dist")
    run_uv("venv", "environment", f"--python={sys.executable}")
    [wheel] = tmp_path.glob("dist/*.whl")
    run_uv("pip", "install", "--python=environment", wheel, "--constraint", CHECKOUT / "requirements.txt")

    with Installed(tmp_path / "home") as site:
        visitor = WebVisitor(site.url).open()
        assert visitor.request("GET", visitor.submit("ann@example.com")).data.startswith(b"%PDF")
        wait_until(lambda: [variant["key"] for variant in site.get_stats()["variants"] if variant["downloads"]])

        sign_in = visitor.request("GET", "/admin/login/").data.decode()
        assets = [*re.findall(r'"(/static/[^"]+)"', sign_in), "/static/dashboard/dashboard.css"]
        assert {visitor.request("GET", asset).status for asset in assets} == {200}
        assert site.run_python("import landing; print(landing.__file__)").startswith(str(tmp_path))
