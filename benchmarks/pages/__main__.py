"""`python -m benchmarks.pages [lighthouse] [preview] [serving]`: the speed of built pages, and of their editor."""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import urllib3
from playwright.sync_api import sync_playwright

from benchmarks.serving import load, peers, product
from harness.stack import Stack

AUDITED_SLUGS = (
    *("white-paper", "demo-request", "webinar", "free-trial", "waiting-list", "quote-request"),
    *("photos", "whitepaper"),
)
CATEGORIES = ("performance", "accessibility", "best-practices", "seo")
KEYSTROKE_COUNT = 30
# Resolves with the milliseconds from the next keystroke to the frame after the preview has changed.
WAIT_FOR_PREVIEW = """() => { window.latency = new Promise(resolve => addEventListener("keydown", ({timeStamp}) => {
    const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    observer.observe(document.querySelector(".stage iframe").contentDocument, {subtree: true, characterData: true});
}, {once: true})) }"""


def run_lighthouse(stack: Stack, chromium: str, slugs: list[str]) -> None:
    print("| page | performance | accessibility | best practices | SEO | layout shift | KB gzipped |")
    print("|---|" + "---:|" * 6)
    for slug in slugs:
        url = f"{stack.url}/{slug}/"
        size = len(gzip.compress(urllib3.request("GET", url, timeout=60).data))
        command = ["npx", "--yes", "lighthouse@13", url, "--output=json", "--quiet", "--no-enable-error-reporting"]
        command += ["--chrome-flags=--headless --no-sandbox", f"--only-categories={','.join(CATEGORIES)}"]
        report = json.loads(subprocess.check_output(command, env=os.environ | {"CHROME_PATH": chromium}))
        scores = [round(report["categories"][name]["score"] * 100) for name in CATEGORIES]
        shift = report["audits"]["cumulative-layout-shift"]["numericValue"]
        print(f"| {slug} | {' | '.join(map(str, scores))} | {shift:.3g} | {size / 1000:.1f} |", flush=True)
        for category in report["categories"].values():
            for audit in (report["audits"][each["id"]] for each in category["auditRefs"] if each["weight"]):
                if audit["score"] is not None and audit["score"] < 0.95:
                    print(f"  {audit['id']}: {audit['score']} {audit.get('displayValue', '')}")


def measure_preview(stack: Stack, chromium: str, editor_path: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1440, "height": 900})
        page.goto(stack.url + editor_path)
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", stack.password)
        page.press("[name=password]", "Enter")
        page.frame_locator(".stage iframe").locator(".section h2").last.click()
        latencies = []
        for _ in range(KEYSTROKE_COUNT):
            page.evaluate(WAIT_FOR_PREVIEW)
            page.keyboard.press("x")
            latencies.append(page.evaluate("latency"))
    print(f"Preview at 30 sections: median {statistics.median(latencies):.0f} ms, slowest {max(latencies):.0f} ms.")


def measure_serving(stack: Stack, directory: Path) -> None:
    base = product.build_page_contender(stack)
    slugs = ("keyword", "combinations", "uploaded", "redirect")
    contenders = [replace(base, name=slug, path=f"/{slug}/?utm_term=crm") for slug in slugs]
    contenders[-1].expected = b""
    html = contenders[0].fetch_response().decode()
    peers.write_pages(directory, {"a": html})
    (directory / "uploaded.html").write_text(html)
    stack.run_command("import_page", "uploaded", directory / "uploaded.html", "--variant", "a", "--live")
    with peers.run_bare_view(directory) as bare:
        contenders.append(bare)
        for contender in contenders:
            # Rendering all the combinations takes several seconds.
            load.run_round(contender, seconds=8 if contender.name == "combinations" else 1)
        rounds = [[load.run_round(contender, seconds=3) for contender in contenders] for _ in range(3)]
    print("| page | requests a second | CPU a request, µs |\n|---|---:|---:|")
    for contender, results in zip(contenders, zip(*rounds, strict=True), strict=True):
        rate, cpu = (statistics.median(getattr(each, name) for each in results) for name in ("counted_rate", "cpu"))
        print(f"| {contender.name} | {rate:,.0f} | {cpu * 1e6:.0f} |")


def main() -> None:
    parts = ("lighthouse", "preview", "serving")
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="by default, all")
    parser.add_argument("--pages", nargs="+", choices=AUDITED_SLUGS, default=AUDITED_SLUGS, help="for Lighthouse")
    options = parser.parse_args()
    selected = options.parts or parts
    chromium = shutil.which("chromium") or parser.error("chromium is not on PATH")
    for name in [name for name in os.environ if name.startswith("LEADGEN_") or name in ("DATABASE_URL", "REDIS_URL")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="leadgen-pages-") as directory, Stack(Path(directory) / "home") as stack:
        output = stack.run_python("from benchmarks.pages import campaigns; campaigns.create_campaigns()")
        editor_paths = dict(map(str.split, output.splitlines()))
        if "preview" in selected:
            measure_preview(stack, chromium, editor_paths["long"])
        if "serving" in selected:
            measure_serving(stack, Path(directory))
        if "lighthouse" in selected:
            run_lighthouse(stack, chromium, options.pages)


if __name__ == "__main__":
    main()
