#!/usr/bin/env python3
"""Run leadgen's commands from a checkout, with the data in ./data unless LEADGEN_HOME says otherwise."""

import os
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent

if __name__ == "__main__":
    python = CHECKOUT / ".venv/bin/python"
    if sys.prefix == sys.base_prefix and python.exists():
        os.execv(python, [str(python), *sys.argv])
    os.environ.setdefault("LEADGEN_HOME", str(CHECKOUT / "data"))

    from leadgen.cli import main

    main()
