"""`python -m benchmarks.serving`: leadgen and its peers take turns under wrk, with a new visitor on every request."""

import os
import re
import shutil
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.serving import load, peers, product, report
from harness.stack import Stack, wait_until

PEERS = {
    "bare": peers.run_bare_view,
    "sixpack": peers.run_sixpack,
    "textbook": peers.run_textbook,
    "wagtail": peers.run_wagtail,
}
SAMPLE_SIZE = 60  # requests that fetch each variant's page for the peers; one of three is missed once in 10^10 runs


def run_comparison(directory: Path, peer_names: Sequence[str], rounds: int, seconds: int) -> None:
    with ExitStack() as running:
        stack = running.enter_context(Stack(directory / "leadgen"))
        contenders = [product.build_page_contender(stack), product.build_decide_contender(stack)]
        sample = [contenders[0].fetch_response().decode() for _ in range(SAMPLE_SIZE)]
        pages = {re.findall(r'<body data-variant="(.+?)"', page)[0]: page for page in sample}
        peers.write_pages(directory, pages)
        wait_until(lambda: contenders[0].count_visits() == SAMPLE_SIZE)
        for name in peer_names:
            contenders.append(running.enter_context(PEERS[name](directory)))

        for contender in contenders:
            load.run_round(contender, seconds=1)  # to warm up
        results: dict[str, list[load.Round]] = {contender.name: [] for contender in contenders}
        for number in range(1, rounds + 1):
            for contender in contenders:
                results[contender.name].append(result := load.run_round(contender, seconds))
                print(f"Round {number} of {rounds}: {contender.name}, {result.rate:,.0f} a second", file=sys.stderr)

        print(report.format_speeds(results), report.format_ratios(results), sep="\n\n")
        print(f"\nSQL and `stats` both have every visit of every round: {product.check_visit_count(stack):,}.\n")
        print(stack.run_python("from benchmarks.serving import sizes; sizes.print_table()"), end="")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=5, help="of load on each contender in each round")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    if min(options.rounds, options.seconds) < 1:
        parser.error("--rounds and --seconds must be at least 1")
    if not shutil.which("wrk"):
        parser.error("wrk is not on PATH")
    # Default settings, and never the developer's own database.
    for name in [name for name in os.environ if name.startswith("LEADGEN_") or name in ("DATABASE_URL", "REDIS_URL")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="leadgen-serving-") as directory:
        try:
            run_comparison(Path(directory), options.peers, options.rounds, options.seconds)
        except load.InvalidRunError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
