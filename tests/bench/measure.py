"""What one run of a command costs."""
import resource
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(order=True)
class Cost:
    cpu: float  # seconds, user and system
    megabytes: float


def measure(words: Sequence[object], output: Path) -> Cost:
    """Runs in the output's folder. GNU time keeps this process's own memory out of the peak."""
    peak = output.with_name("peak")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with output.open("wb") as out:
        result = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak, *map(str, words)],
                                stdout=out, stderr=subprocess.PIPE, text=True, cwd=output.parent)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, words[:6]))} failed: {result.stderr[-500:]}")
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
                int(peak.read_text()) * 1024 / 1e6)
