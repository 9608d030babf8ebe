"""A planted run of a control loop, whose right answers the viewer and the exports must give.

Every 1000 us an interrupt wakes `control`, which computes and sends to a logger with a hostile
name. Every fourth run spends 300 us more in `pid`, and misses its deadline.
"""
from dataclasses import dataclass, field
from pathlib import Path

import synth
from snapshot_writer import IDLE, Event, Snapshot, Wait

HOSTILE = "</script><b>"
PERIOD, DEADLINE, OVERRUN = 1000, 400, 300
FUNCTIONS = ["main", "step", "pid", "filter", "format", "last"]
TARGET = synth.TARGETS["i386"]
ADDRESS = {name: TARGET.base + 64 * index for index, name in enumerate(FUNCTIONS)}
QUEUE = 0x20000000


@dataclass
class ControlLoop:
    periods: int = 8
    calls: bool = True  # trace functions
    logger_name: str = HOSTILE
    hook_pair_cost: int = 0  # in 1/256 us
    lost_period: int = -1
    renamed: dict[str, str] = field(default_factory=dict)  # functions' symbols

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Return the ELF and the snapshot."""
        elf, path = folder / "loop.elf", folder / "snapshot"
        starts = [*ADDRESS.values(), TARGET.base + 64 * len(FUNCTIONS)]
        names = [self.renamed.get(name, name) for name in FUNCTIONS]
        synth.link(synth.Program(TARGET, names, [False] * len(FUNCTIONS), starts), elf, True)
        self.snapshot = snapshot = Snapshot()
        snapshot.hook_pair_cost = self.hook_pair_cost
        self.control = snapshot.thread("control", priority=3)
        self.logger = snapshot.thread(self.logger_name, priority=1)
        self.idle = snapshot.thread("idle", flags=IDLE)
        self.job = snapshot.job("regulate", self.control, DEADLINE)
        self.core = snapshot.stream(thread=self.idle)
        snapshot.name_object(QUEUE, "readings")
        for period in range(self.periods):
            if period == self.lost_period:
                self.core.lose(30)
                continue
            self.run_control(period * PERIOD, OVERRUN * (period % 4 == 2))
            self.run_logger(period * PERIOD)
        self.core.add(self.periods * PERIOD, Event.INTERRUPT_ENTER, 15)
        self.add_counts()
        path.write_bytes(snapshot.to_bytes())
        return elf, path

    def enter(self, time: int, function: str, caller: str) -> None:
        if self.calls:
            self.core.add(time, Event.FUNCTION_ENTER, 0, ADDRESS[function], ADDRESS[caller] + 20)

    def leave(self, time: int, function: str) -> None:
        if self.calls:
            self.core.add(time, Event.FUNCTION_EXIT, 0, ADDRESS[function])

    def run_control(self, start: int, overrun: int) -> None:
        core = self.core
        core.add(start, Event.INTERRUPT_ENTER, 15)
        core.add(start + 4, Event.READY, self.control)
        core.add(start + 10, Event.INTERRUPT_EXIT)
        core.add(start + 10, Event.SWITCH, self.control)
        core.job_begin(start + 12, self.job, release=start)
        self.enter(start + 20, "step", "main")
        self.enter(start + 30, "filter", "step")
        core.add(start + 77, Event.SAMPLE, 0, ADDRESS["filter"] + 8)
        self.leave(start + 130, "filter")
        self.enter(start + 140, "pid", "step")
        self.enter(start + 150, "filter", "pid")
        self.leave(start + 200, "filter")
        start += overrun
        self.leave(start + 240, "pid")
        self.leave(start + 250, "step")
        core.add(start + 255, Event.SEND, 0, QUEUE)
        core.add(start + 256, Event.READY, self.logger)
        core.job_end(start + 260, self.job)
        core.add(start + 262, Event.BLOCK, Wait.SLEEP, 0, ADDRESS["main"] + 30)
        core.add(start + 270, Event.SWITCH, self.logger)

    def run_logger(self, start: int) -> None:
        core = self.core
        core.add(start + 580, Event.RECEIVE, 0, QUEUE)
        self.enter(start + 600, "format", "main")
        core.add(start + 700, Event.SAMPLE, 0, ADDRESS["format"] + 8)
        core.add(start + 800, Event.INTERRUPT_ENTER, 20)
        core.add(start + 820, Event.INTERRUPT_EXIT)
        self.leave(start + 900, "format")
        core.log(start + 910, b"<!--<script>")
        core.add(start + 940, Event.BLOCK, Wait.RECEIVE, QUEUE, ADDRESS["main"] + 40)
        core.add(start + 950, Event.SWITCH, self.idle)

    def add_counts(self) -> None:
        """The whole run's samples, of 1 ms each, and its calls."""
        for function, samples, thread in [("filter", 30, self.control), ("pid", 20, self.control),
                                          ("format", 40, self.logger), ("filter", 6, self.logger)]:
            self.snapshot.sample(ADDRESS[function] + 8, samples, thread)
        for caller, callee, calls in [
                ("main", "step", 8), ("step", "pid", 8), ("pid", "filter", 16),
                ("step", "filter", 8), ("main", "format", 8)]:
            self.snapshot.arc(ADDRESS[caller] + 20, ADDRESS[callee] + 6, calls)
