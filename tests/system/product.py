"""Where the built product is, and how tests run it."""
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RTGPROF_BUILD", ROOT / "build"))
RTGPROF = BUILD / "bin" / "rtgprof"
SAMPLES = ROOT.parent / "shared" / "samples"
OUTSIDE_MAKE = {name: value for name, value in os.environ.items()
                if name not in ("MAKEFLAGS", "MFLAGS", "CFLAGS", "CC", "LDFLAGS")}

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="../shared/samples is absent")


def run(*words, status=0, timeout=120, **options):
    """Run a command, require its exit status (None takes any), and return its text output."""
    result = subprocess.run([str(word) for word in words], capture_output=True, text=True,
                            timeout=timeout, **options)
    assert status is None or result.returncode == status, result.stdout[-2000:] + result.stderr
    return result


def rtgprof(*words, **options):
    return run(RTGPROF, *words, **options)


def rtgprof_json(*words, **options):
    return json.loads(rtgprof(*words, "--json", **options).stdout)


def by_name(rows):
    return {row["name"]: row for row in rows}


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
