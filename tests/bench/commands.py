"""How the benchmarks of firmware run a tool."""
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def output(*command: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(command, text=True, stdin=subprocess.DEVNULL, capture_output=True,
                            timeout=300, cwd=cwd)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout
