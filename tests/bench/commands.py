"""How the benchmarks of firmware run a tool."""
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def output(*command: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(command, text=True, stdin=subprocess.DEVNULL, capture_output=True,
                            timeout=300, cwd=cwd)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def emulate(board: str, image: Path, folder: Path, shift: int, *arguments: str) -> str:
    """Runs firmware to its end at 2^shift ns an instruction, and returns what it printed."""
    return output(ROOT / "examples/boards/emulate", board, image, "-serial", "stdio", "-icount",
                  f"shift={shift},align=off,sleep=off", "-semihosting-config",
                  ",".join(f"arg={word}" for word in ("app", *arguments)), cwd=folder)


def report(build: Path, image: Path, folder: Path, *command: str) -> Any:
    """What rtgprof makes of the snapshot that `image` saved in `folder`."""
    return json.loads(output(build / "bin/rtgprof", *command, "--json", image, folder / "snapshot"))
