"""Seed a large installation, run it with bin/start, and measure it against its targets."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks.scale.report import Report
from benchmarks.scale.sizes import SIZES

PARTS = ("space", "start", "screens", "stats", "rewards", "submits", "ingest", "commands", "features")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--size", choices=SIZES, help="default: usual, then tenfold")
    parser.add_argument("--home", type=Path, metavar="DIR", help="keep each size's seed here, for the next run")
    parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL of its own, seeded for this run")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if options.size is None:
        with tempfile.TemporaryDirectory(prefix="leadgen-seeds-") as seeds:
            for name in ("usual", "tenfold"):  # A process each, since Django keeps to one data directory.
                command = [sys.executable, "-m", __package__, "--home", seeds, *sys.argv[1:], "--size", name]
                subprocess.run(command, check=True)
        return

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="leadgen-scale-")))
        seed_path, home = (options.home or scratch).resolve(), scratch / "home"
        for name in [name for name in os.environ if name.startswith(("LEADGEN_", "DATABASE_", "REDIS_", "EMAIL_"))]:
            del os.environ[name]
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # A warm start has its bytecode.
        os.environ |= {"LEADGEN_HOME": str(home), "LEADGEN_TRUSTED_PROXIES": "127.0.0.1"}

        # Only now, because importing these fixes the data directory.
        from benchmarks.scale import seed_directories
        from benchmarks.scale.site import Site
        from harness import postgres
        from harness.stack import find_free_port

        site = Site(home)
        seed_path.mkdir(parents=True, exist_ok=True)
        if options.postgres:
            url = stack.enter_context(postgres.run_server(find_free_port(), durable=True))
            os.environ["DATABASE_URL"] = site.environment["DATABASE_URL"] = url
            seed_directories.seed_directory(home, options.size)
        else:
            seed_directories.copy_seed(seed_path / options.size, options.size, home)
        django.setup()
        from benchmarks.scale.runner import run_measurements

        size, database = SIZES[options.size], "PostgreSQL" if options.postgres else "SQLite"
        print(f"{size.visits:,} visits, {size.leads:,} leads and {size.campaigns} campaigns, on {database}\n")
        usual = seed_path / f"usual-{database.lower()}.json"
        report = Report(usual if options.size == "tenfold" else None)
        run_measurements(site, size, report, options.only)
        if options.size == "usual" and report.costs:
            usual.write_text(json.dumps(report.costs))
        print(f"\nMissed: {'; '.join(report.missed) or 'nothing'}.\n")


if __name__ == "__main__":
    main()
