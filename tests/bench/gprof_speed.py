#!/usr/bin/env python3
"""gprof_speed.py RTGPROF FOLDER [CASE...]: `rtgprof -b` beside GNU gprof, as ratios in one run.

FOLDER keeps the generated inputs, and must hold `real` and `real.gmon` for the case `lines`.
Two texts differ where gprof is wrong: it cuts six-digit entry numbers, and misplaces glibc's bins.
"""
import filecmp
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RUNS = 5  # the fastest counts
ENOUGH_SECONDS = 4  # of gprof, which is then not run again
MOST_GROWTH = 13
SYNTH = Path(__file__).resolve().parents[1] / "support" / "synth.py"


@dataclass(frozen=True)
class Case:
    title: str
    target: int  # times faster, at least
    synth: str = ""  # options of synth.py; none for the real program
    copies: int = 1


CASES = {
    "dwarf": Case("20,000 functions with DWARF", 5, "-n 20000 -g"),
    "large": Case("200,000 functions with DWARF", 15, "-n 200000 -g"),
    "bare": Case("20,000 without DWARF", 50, "-n 20000"),
    "cycle": Case("20,000 with a giant cycle", 50, "-n 20000 -g --back 0.01"),
    "sum": Case("20,000, summing 100 files", 10, "-n 20000 -g", copies=100),
    "lines": Case("-l on GoogleTest's samples", 5),
}


@dataclass(order=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def measure(words: list[str], out: Path) -> Cost:
    with out.open("wb") as stdout:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(words[:4])} failed")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def arguments(case: Case, folder: Path) -> list[str]:
    if not case.synth:
        return ["-b", "-l", str(folder / "real"), str(folder / "real.gmon")]
    stem = folder / ("synth" + case.synth.replace(" ", ""))
    if not Path(f"{stem}.gmon").exists():  # in another process, or children inherit its peak memory
        subprocess.run([sys.executable, SYNTH, "--target", "cortex-m", "-o", stem,
                        *case.synth.split()], check=True)
    return ["-b", f"{stem}.elf", *[f"{stem}.gmon"] * case.copies]


def compare(case: Case, rtgprof: str, folder: Path) -> Cost:
    words = arguments(case, folder)
    our_text, their_text = folder / "rtgprof.txt", folder / "gprof.txt"
    gprof = "arm-none-eabi-gprof" if case.synth else "gprof"
    our_runs: list[Cost] = []
    their_runs: list[Cost] = []
    for _ in range(RUNS):
        our_runs.append(measure([rtgprof, *words], our_text))
        if sum(run.wall for run in their_runs) < ENOUGH_SECONDS:
            their_runs.append(measure([gprof, *words], their_text))
    ours, theirs = min(our_runs), min(their_runs)
    ratio = theirs.wall / ours.wall
    verdict = "met" if ratio >= case.target else "MISSED"
    print(f"{case.title:30}{theirs.wall:8.2f}{ours.wall:10.3f}{ratio:7.1f}x"
          f"{theirs.cpu / ours.cpu:7.1f}x{case.target:6}x {verdict:7}"
          f"{theirs.megabytes:5.0f}{ours.megabytes:5.0f}"
          f"  {'identical' if filecmp.cmp(our_text, their_text, False) else 'differs'}", flush=True)
    return ours


def main(rtgprof: str, folder: str, *names: str) -> None:
    print(f"{'input':30}{'gprof s':>8}{'rtgprof s':>10}{'wall':>8}{'CPU':>8}{'target':>7}"
          f"{'peak MB':>18}  text")
    ours = {name: compare(CASES[name], rtgprof, Path(folder)) for name in names or CASES}
    if "dwarf" in ours and "large" in ours:
        small, large = ours["dwarf"], ours["large"]
        print(f"Ten times the input takes {large.wall / small.wall:.1f} times as long, and "
              f"{large.cpu / small.cpu:.1f} times the CPU (target: at most {MOST_GROWTH}).")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
