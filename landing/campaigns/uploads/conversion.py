"""Runs a converter in a child process, so that decoding never takes the web process's memory or its GIL."""

import json
import logging
import subprocess
import sys
import threading
from base64 import b64decode
from pathlib import Path

from django.core.exceptions import ValidationError

import landing
from landing.campaigns import converters

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 300  # far above the child's own CPU limit, so that a busy machine refuses no file
MAX_CONCURRENT_CONVERSIONS = 2  # per process; each blocks a request thread
_slots = threading.BoundedSemaphore(MAX_CONCURRENT_CONVERSIONS)


def run_converter(purpose: str, data: bytes) -> converters.Conversion:
    if not _slots.acquire(blocking=False):
        raise ValidationError("The server is busy with other uploads. Please try again in a moment.", code="busy")
    try:
        process = subprocess.run(
            [sys.executable, "-m", converters.__name__, purpose],
            input=data,
            capture_output=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
            cwd=Path(landing.__file__).parent.parent,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        logger.warning("Converting an upload failed: %s %r", error, (error.stderr or b"")[-500:])
        raise ValidationError("This file takes too much memory or time to read. Please make it smaller.") from None
    finally:
        _slots.release()
    result = json.loads(process.stdout)
    if "error" in result:
        raise ValidationError(result["error"])
    return converters.Conversion({suffix: b64decode(data) for suffix, data in result["files"].items()}, result["label"])
