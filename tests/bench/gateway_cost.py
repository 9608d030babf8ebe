"""All that the profiler takes from examples/gateway: the idle time that goes when it is linked."""
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from commands import ROOT, output

SECONDS = 10
INSTRUCTIONS_PER_SECOND = 1e9 / 16


class Idle(NamedTuple):
    turns: int
    seconds: float


def run_gateway(image: Path, folder: Path, *arguments: str) -> Idle:
    words = ("gateway", f"seconds={SECONDS}", "exit", *arguments)
    console = output(ROOT / "examples/boards/emulate", "mps2-an385", image, "-serial", "stdio",
                     "-icount", "shift=4,align=off,sleep=off",
                     "-semihosting-config", ",".join(f"arg={word}" for word in words), cwd=folder)
    (turns,) = re.findall(r"truth\trun\tall\t(\d+)", console)
    (microseconds,) = re.findall(r"truth\tthread\tidle\t\d+\t(\d+)", console)
    return Idle(int(turns), int(microseconds) / 1e6)


def gateway_costs(build: Path, folder: Path) -> dict[str, float]:
    def report(image: Path, *command: str) -> Any:
        return json.loads(output(build / "bin/rtgprof", *command, "--json", image,
                                 folder / "snapshot"))

    firmware = build.resolve() / "firmware"
    default = firmware / "mps2-an385-gateway/gateway.elf"
    without = run_gateway(firmware / "mps2-an385-gateway/unprofiled.elf", folder)
    # Idle's own time would include the sampler's, so count how often its loop went round.
    lost_turns = without.turns - run_gateway(default, folder, "save").turns
    share = lost_turns / without.turns * without.seconds / SECONDS
    stated = report(default)["run"]["profiler_share"]

    # Only a large ring holds enough events to give their rate.
    roomy = firmware / "mps2-an385-gateway-1048576/gateway.elf"
    run_gateway(roomy, folder, "save")
    events = sum(event["kind"] not in ("gap", "resume")
                 for event in report(roomy, "timeline")["events"])
    rate = events / report(roomy, "threads")["recorded_seconds"]
    return {"gateway_events": round(rate), "gateway_event": share * INSTRUCTIONS_PER_SECOND / rate,
            "gateway_share": 100 * share, "gateway_share_stated": 100 * stated,
            "gateway_share_error": 100 * abs(stated / share - 1)}
