"""Run leadgen in a temporary data directory, put it through each fault under traffic, and check what it kept."""

import argparse
import gc
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="leadgen-drills-") as scratch, ExitStack() as cleanup:
        for name in [name for name in os.environ if name.startswith(("LEADGEN_", "DATABASE_", "REDIS_", "EMAIL_"))]:
            del os.environ[name]
        os.environ |= {"LEADGEN_HOME": f"{scratch}/client", "DJANGO_SETTINGS_MODULE": "leadgen.settings"}
        django.setup()

        # Only now, because importing these fixes the data directory.
        from benchmarks.drills.drills import DRILLS
        from benchmarks.drills.report import run_drills
        from benchmarks.drills.site import run_site
        from harness import postgres
        from harness.stack import find_free_port

        parser = argparse.ArgumentParser(prog="python -m benchmarks.drills", description=__doc__)
        parser.add_argument("--only", nargs="+", choices=DRILLS, default=DRILLS)
        parser.add_argument("--seconds", type=float, default=15, help="how long each fault lasts (default: 15)")
        parser.add_argument("--rate", type=float, default=50, help="new visitors a second (default: 50)")
        parser.add_argument("--log", type=Path, metavar="FILE", help="keep what the site logged")
        parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL of its own instead of SQLite")
        options = parser.parse_args()
        drills = [DRILLS[name] for name in options.only if options.postgres or not DRILLS[name].needs_postgres]
        environment = {}
        if options.postgres:
            environment["DATABASE_URL"] = cleanup.enter_context(postgres.run_server(find_free_port(), durable=True))

        gc.disable()  # The client's own pauses would be timed as slow pages.
        with run_site(Path(scratch).resolve() / "site", **environment) as site:
            try:
                problems = run_drills(site, drills, options.seconds, options.rate)
            finally:
                if options.log:
                    options.log.write_bytes(site.log.read_bytes())
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
