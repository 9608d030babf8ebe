"""Events a second and peak memory of each analysis, at two sizes, on a planted snapshot.

Every millisecond an interrupt wakes a control job, which makes traced calls and messages a logger.
One run in a hundred is pre-empted, and misses its deadline.
"""
import argparse
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from snapshot_writer import IDLE, Event, Snapshot, Stream, Wait

PERIOD = 2000
LATE_EVERY = 100
QUEUE = 0x20000000
COMMANDS = {"report": ["-b"], "threads": ["threads"], "late": ["late", "--json"]}
LEAST_RATE, MOST_BYTES, MOST_GROWTH = 5e6, 1e9, 1.5


def add_period(core: Stream, start: int, late: bool, calls: int) -> None:
    idle, logger, control, radio = range(2, 6)
    core.add(start, Event.INTERRUPT_ENTER, 15)
    core.add(start + 2, Event.READY, control)
    core.add(start + 4, Event.INTERRUPT_EXIT)
    core.add(start + 6, Event.SWITCH, control)
    core.job_begin(start + 8, 0, start + 2)
    for call in range(calls):
        function = 0x1000 + 0x100 * call
        core.add(start + 10 + 20 * call, Event.FUNCTION_ENTER, 0, function, 0x800)
        core.add(start + 25 + 20 * call, Event.FUNCTION_EXIT, 0, function)
    core.add(start + 400, Event.READY, radio)
    core.add(start + 402, Event.SWITCH, radio)
    core.add(start + 410, Event.SAMPLE, 0, 0x3000)
    start += 1200 if late else 420
    core.add(start, Event.BLOCK, Wait.SLEEP)
    core.add(start + 2, Event.SWITCH, control)
    core.add(start + 4, Event.SEND, 0, QUEUE)
    core.add(start + 6, Event.READY, logger)
    core.job_end(start + 8, 0)
    core.add(start + 10, Event.BLOCK, Wait.SLEEP, 0, 0x820)
    core.add(start + 12, Event.SWITCH, logger)
    core.add(start + 14, Event.RECEIVE, 0, QUEUE)
    core.add(start + 90, Event.BLOCK, Wait.RECEIVE, QUEUE, 0x4020)
    core.add(start + 92, Event.SWITCH, idle)
    core.lose(0)  # each period is a block of its own


def repeat_periods(snapshot: Snapshot, core: Stream, events: int) -> None:
    """Copies the blocks written so far, moving the only absolute times: the releases."""
    originals = list(core.blocks)
    job = snapshot.jobs[0]
    responses = list(job.responses)
    releases = [[at for at, word in enumerate(block.words) if at and word == release
                 and block.words[at - 1] % 32 in (Event.JOB_BEGIN, Event.JOB_END)]
                for block, (release, _) in zip(originals, responses)]
    shift = 0
    while core.written < events:
        shift += PERIOD * len(originals)
        for block, places, (release, response) in zip(originals, releases, responses):
            words = list(block.words)
            for at in places:
                words[at] = snapshot.word(release + shift)
            core.blocks.append(dataclasses.replace(
                block, sequence=len(core.blocks) + 1, start=block.start + shift,
                last=block.last + shift, first_event=core.written, words=words))
            core.written += block.events
            job.responses.append((release + shift, response))
    snapshot.next_sequence = len(core.blocks) + 1
    snapshot.now = core.since = core.blocks[-1].last


def write_snapshot(path: Path, events: int, calls: int) -> tuple[int, int]:
    """Returns the events written and the misses planted."""
    snapshot = Snapshot()
    snapshot.block_words = 1000
    idle = snapshot.thread("idle", 0, IDLE)
    for priority, name in enumerate(["logger", "control", "radio"], 1):
        snapshot.thread(name, priority)
    snapshot.job("loop", 4, 1000)
    core = snapshot.stream(thread=idle)
    for period in range(LATE_EVERY):
        add_period(core, PERIOD * period, period == LATE_EVERY // 2, calls)
    repeat_periods(snapshot, core, events)
    path.write_bytes(snapshot.to_bytes())
    return core.written, len(core.blocks) // LATE_EVERY


def measure(words: list[str], output: Path) -> tuple[float, int]:
    """CPU seconds and peak bytes. GNU time keeps this process's own memory out of the peak."""
    usage = output.with_name("usage")
    with output.open("w") as out:
        subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "-o", str(usage), *words], stdout=out,
                       stderr=subprocess.DEVNULL, check=True)
    user, system, kilobytes = usage.read_text().split()
    return max(float(user) + float(system), 0.01), int(kilobytes) * 1024


def run_mix(rtgprof: str, folder: Path, mix: str, calls: int, most: int) -> list[str]:
    """Returns the targets missed."""
    missed = []
    small_rates: dict[str, float] = {}
    for wanted in most // 4, most:
        events, misses = write_snapshot(folder / "snapshot", wanted, calls)
        for name, words in COMMANDS.items():
            if name == "report" and not calls:
                continue
            seconds, peak = measure([rtgprof, *words, str(folder / "snapshot")], folder / "out")
            rate = events / seconds
            print(f"{mix:<14}{name:<9}{events:>10}{seconds:>9.2f}{rate / 1e6:>12.1f}"
                  f"{peak / 1e6:>9.0f}", flush=True)
            growth = small_rates.setdefault(name, rate) / rate
            if wanted == most and (rate < LEAST_RATE or peak > MOST_BYTES or growth > MOST_GROWTH):
                missed.append(f"{name} on {mix}")
        job, = json.loads((folder / "out").read_text())["jobs"]
        if (job["missed"], job["worst"]["cause"]["thread"]) != (misses, "radio"):
            sys.exit("late did not find the planted misses")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rtgprof")
    parser.add_argument("--events", type=int, default=10_000_000)
    options = parser.parse_args()
    print(f"{'mix':<14}{'command':<9}{'events':>10}{'CPU s':>9}{'M events/s':>12}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        missed = [miss for mix, calls in (("kernel only", 0), ("with calls", 16))
                  for miss in run_mix(os.path.abspath(options.rtgprof), Path(folder), mix, calls,
                                      options.events)]
    print("Target: 5 million events a second, under 1 GB, growing linearly:",
          "MISSED by " + ", ".join(missed) if missed else "met")


if __name__ == "__main__":
    main()
