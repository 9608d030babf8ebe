"""Recordings of any length, as `rtgprof record` writes them, with known right answers.

Every 2 ms an interrupt wakes a control job, which makes traced calls and messages a logger. One run
in a hundred is pre-empted by `radio` for longer, and misses its deadline.
"""
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from snapshot_writer import IDLE, Event, Snapshot, Stream, Wait

PERIOD_US = 2000
PERIODS_PER_SNAPSHOT = 100
ON_TIME_US, LATE_US = 426, 1206
QUEUE = 0x20000000
LOG_64_BITS = 2


def add_period(core: Stream, start: int, late: bool, calls: int, logs: bool) -> None:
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
    now = start + (LATE_US if late else ON_TIME_US) - 6
    core.add(now, Event.BLOCK, Wait.SLEEP)
    core.add(now + 2, Event.SWITCH, control)
    core.add(now + 4, Event.SEND, 0, QUEUE)
    core.add(now + 6, Event.READY, logger)
    core.job_end(now + 8, 0)
    core.add(now + 10, Event.BLOCK, Wait.SLEEP, 0, 0x820)
    core.add(now + 12, Event.SWITCH, logger)
    core.add(now + 14, Event.RECEIVE, 0, QUEUE)
    if logs:
        core.log(now + 20, b"at %lu" + struct.pack("<BQ", LOG_64_BITS, start))
    core.add(now + 90, Event.BLOCK, Wait.RECEIVE, QUEUE, 0x4020)
    core.add(now + 92, Event.SWITCH, idle)


def continued(first: bytes, second: bytes) -> Iterator[bytes]:
    """Each field of a snapshot grows by a constant from one to the next. So does the whole, taken
    as one large number, which is a thousand times faster than writing it again."""
    size = len(first) - 4
    number = int.from_bytes(first[:size], "little")
    step = int.from_bytes(second[:size], "little") - number
    while True:
        checked = number.to_bytes(size, "little")
        yield checked + struct.pack("<I", zlib.crc32(checked))
        number += step


@dataclass
class Recording:
    events: int
    runs: int
    misses: int


def write(path: Path, events: int, calls: int = 0, logs: bool = False,
          stuck: bool = False) -> Recording:
    """At least `events` long. With `stuck`, a second job begins at the start and never ends."""
    snapshot = Snapshot(bits=64)
    snapshot.block_words = 120
    idle = snapshot.thread("idle", 0, IDLE)
    logger, control, radio = (snapshot.thread(name, priority) for priority, name in
                              enumerate(["logger", "control", "radio"], 1))
    snapshot.job("loop", control, 1000)
    if stuck:
        snapshot.jobs[snapshot.job("flush", logger, 1000)].open_release = 0
    core = snapshot.stream(thread=idle)
    written = []
    for number in range(1, 3):
        core.blocks.clear()
        for period in range((number - 1) * PERIODS_PER_SNAPSHOT, number * PERIODS_PER_SNAPSHOT):
            add_period(core, PERIOD_US * period, period % PERIODS_PER_SNAPSHOT == 50, calls, logs)
        snapshot.records.clear()
        snapshot.sample(0x3000, 2 * number * PERIODS_PER_SNAPSHOT, radio)
        written.append(snapshot.to_bytes())
    each = core.written // 2
    count = -(-events // each)
    with path.open("wb") as file:
        for _, data in zip(range(count), continued(*written)):
            file.write(data)
    return Recording(count * each, count * PERIODS_PER_SNAPSHOT, count)
