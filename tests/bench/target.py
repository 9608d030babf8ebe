#!/usr/bin/env python3
"""target.py BUILD: what the profiler costs a Cortex-M3. docs/target-costs.md explains each row.

Writes BUILD/bench/target.tsv, and exits with status 1 if a row is over its budget.
"""
import re
import subprocess
import sys
from pathlib import Path

from masked_paths import masked_stretches

ROOT = Path(__file__).resolve().parents[2]
BUDGETS = {
    "call_hot": 25, "call_500_arcs": 30, "call_worst": 150, "call_off": 10, "sample": 44,
    "switch": 45, "switch_bytes": 6, "function_pair": 100, "masked_max": 40,
    "flash_core": 5120, "flash_tftpd": 1536, "ram_default": 8192,
}
STACK_BUDGET = 256

# Each part's flash is what linking these entry points adds to the parts before it.
PARTS = {
    "core": r"profile_(on|off|pause|resume|reset|trace_\w+)|__gnu_mcount_nc|rtgprof_"
            r"(sample_handler|timer_ticks|(thread|interrupt|mutex|message|object|export)_\w+)",
    "tftpd": r"rtgprof_tftpd_(receive|poll|drop)",
    "console": r"rtgprof_console_\w+",
    "jobs": r"profile_job_\w+|profile_now",
    "log": r"profile_logf",
    "functions": r"__cyg_profile_func_\w+",
}


def output(*command: str | Path) -> str:
    result = subprocess.run(command, text=True, stdin=subprocess.DEVNULL, capture_output=True,
                            timeout=300)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def run(image: Path) -> dict[str, float]:
    """The firmware prints costs for 1000 uses, and stacks in bytes."""
    console = output(ROOT / "examples/boards/emulate", "mps2-an385", image, "-serial", "stdio",
                     "-icount", "shift=7,align=off,sleep=off")
    rows = (line.split("\t") for line in console.splitlines())
    return {name: int(value) / (1 if name.startswith("stack_") else 1000) for name, value in rows}


def link(library: Path, entry_points: str, result: Path) -> tuple[int, int]:
    """Links what the entry points need, the board and mem* aside. Returns flash and RAM bytes."""
    defined = re.findall(r" [TW] (\w+)", output("arm-none-eabi-nm", library))
    roots = sorted(name for name in set(defined) if re.fullmatch(entry_points, name))
    board = library.parent / "examples/boards/mps2-profiler.o"
    output("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-nostdlib", "-o", result,
           "-Wl,--gc-sections,--entry=profile_on,--unresolved-symbols=ignore-all",
           *(f"-Wl,--undefined={name}" for name in roots), board, library, "-lgcc")
    text, data, bss = map(int, output("arm-none-eabi-size", result).split("\n")[1].split()[:3])
    board_text = int(output("arm-none-eabi-size", board).split("\n")[1].split()[0])
    return text + data - board_text, data + bss


def sizes(library: Path, folder: Path) -> dict[str, float]:
    rows: dict[str, float] = {}
    linked, before = [], 0
    for part, entry_points in PARTS.items():
        linked.append(entry_points)
        flash, ram = link(library, "|".join(linked), folder / f"up-to-{part}.elf")
        rows[f"flash_{part}"], before = flash - before, flash
    return rows | {"ram_default": ram}


def measure(firmware: Path, folder: Path) -> dict[str, float]:
    plain = run(firmware / "mps2-an385-arcs/plain-calls.elf")
    counted = run(firmware / "mps2-an385-arcs/counted-calls.elf")
    rows = {name: counted[name] - plain[name] for name in counted}
    rows |= run(firmware / "mps2-an385/hook-costs.elf")
    everything = folder / "everything.elf"
    link(firmware / "mps2-an385/librtgprof.a", r"\w+", everything)
    stretches = masked_stretches(everything)
    write(folder / "masked.tsv", dict(sorted(stretches.items(), key=lambda row: -row[1])))
    rows["masked_max"] = max(stretches.values())
    # What each of the two builds gives up for the other's sake.
    small = run(firmware / "mps2-an385-small/hook-costs.elf")
    rows |= {f"{name}_at_os": small[name] for name in ("sample", "switch")}
    rows["flash_core_at_o2"], _ = link(firmware / "mps2-an385/librtgprof.a", PARTS["core"],
                                       folder / "fast-core.elf")
    return rows | sizes(firmware / "mps2-an385-small/librtgprof.a", folder)


def write(path: Path, rows: dict[str, float]) -> None:
    path.write_text("".join(f"{name}\t{value:g}\n" for name, value in rows.items()))


def main() -> int:
    build = Path(sys.argv[1])
    folder = build / "bench" / "target"
    folder.mkdir(parents=True, exist_ok=True)
    measured = measure(build / "firmware", folder)
    rows = {name: round(measured[name], 1) for name in [*BUDGETS, *measured]}
    write(build / "bench" / "target.tsv", rows)
    over = False
    for name, value in rows.items():
        budget = STACK_BUDGET if name.startswith("stack_") else BUDGETS.get(name)
        too_much = budget is not None and value > budget
        over |= too_much
        print(f"{name:20}{value:8g}" + (f"   at most {budget}" if budget else "")
              + ("   OVER" if too_much else ""))
    return int(over)


if __name__ == "__main__":
    sys.exit(main())
