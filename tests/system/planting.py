"""Snapshots of a made-up program, in which every time is known. Times are microseconds."""
from pytest import approx

from product import rtgprof, rtgprof_json, run
from snapshot_writer import IDLE, Event, Snapshot, Wait

FUNCTIONS = ["main", "control_step", "slow_path", "write_log", "compress", "uart_isr", "cheap",
             "costly", "copy", "parse"]
ADDRESS = {name: 0x10000 + 0x100 * index for index, name in enumerate(FUNCTIONS)}
BUS, FLASH, QUEUE = 0x900000, 0x900010, 0x900020


def link_program(folder):
    source = folder / "program.s"
    source.write_text("".join(f".globl {name}\n.type {name}, %function\n{name}: .skip 0x100\n"
                              f".size {name}, 0x100\n" for name in FUNCTIONS))
    run("cc", "-nostdlib", "-static", "-no-pie", "-Wl,-Ttext=0x10000,-e,main,--build-id=none",
        source, "-o", folder / "program")
    return folder / "program"


def us(seconds):
    return approx(seconds * 1e6, abs=0.01)


class Script:
    """Writes one stream at a clock of its own, which only work() and until() advance."""

    def __init__(self, snapshot, cpu=0, thread=0):
        self.stream, self.now = snapshot.stream(cpu, thread), 0
        self.interval = snapshot.interval_ns // 1000

    def add(self, *event):
        self.stream.add(self.now, *event)

    def until(self, time):
        assert time >= self.now
        self.now = time

    def work(self, duration, function=None):
        """A named function gets a sample in the middle of each interval."""
        for time in range(self.interval // 2, duration if function else 0, self.interval):
            self.stream.add(self.now + time, Event.SAMPLE, 0, ADDRESS[function] + 8)
        self.now += duration

    def switch(self, thread):
        self.add(Event.SWITCH, thread)

    def wake(self, thread):
        self.add(Event.READY, thread)
        self.switch(thread)

    def block(self, reason=Wait.SLEEP, on=0, at=None):
        self.add(Event.BLOCK, reason, on, ADDRESS[at] + 0x20 if at else 0)

    def wait_for(self, mutex, holder, at="control_step"):
        self.add(Event.MUTEX_WAIT, holder, mutex, ADDRESS[at] + 0x20)

    def take(self, mutex):
        self.add(Event.MUTEX_TAKE, 0, mutex)

    def give(self, mutex):
        self.add(Event.MUTEX_GIVE, 0, mutex)

    def interrupt(self, number, duration, function=None):
        self.add(Event.INTERRUPT_ENTER, number)
        self.work(duration, function)
        self.add(Event.INTERRUPT_EXIT)

    def enter(self, function, caller="main", offset=0x10):
        self.add(Event.FUNCTION_ENTER, 0, ADDRESS[function], ADDRESS[caller] + offset)

    def leave(self, function):
        self.add(Event.FUNCTION_EXIT, 0, ADDRESS[function])

    def call(self, function, duration, caller="main"):
        self.enter(function, caller)
        self.work(duration)
        self.leave(function)

    def begin(self, job, release=None):
        self.stream.job_begin(self.now, job, release)

    def end(self, job):
        self.stream.job_end(self.now, job)

    def lose(self, duration):
        self.add(Event.SAMPLE, 0, ADDRESS["main"])
        self.stream.lose(7)
        self.now += duration


class System:
    """Four threads, an idle one and a 1 ms job, sampled every 100 us."""

    def __init__(self, elf, folder, **options):
        self.elf, self.path = elf, folder / "snapshot"
        self.snapshot = snapshot = Snapshot(bits=64, **options)
        snapshot.interval_ns = 100_000
        self.idle = snapshot.thread("idle", 0, IDLE)
        self.logger, self.telemetry, self.control, self.radio = (
            snapshot.thread(name, priority)
            for priority, name in enumerate(["logger", "telemetry", "control", "radio"], 1))
        self.job = snapshot.job("loop", self.control, 1000)
        for address, name in (BUS, "bus"), (FLASH, "flash"), (QUEUE, "readings"):
            snapshot.name_object(address, name)

    def core(self, cpu=0):
        script = Script(self.snapshot, cpu, self.idle)
        script.switch(self.idle)
        return script

    def own_stream(self, thread):
        return Script(self.snapshot, None, thread)

    def text(self, *words, **options):
        self.path.write_bytes(self.snapshot.to_bytes())
        return rtgprof(*words, self.elf, self.path, **options)

    def json(self, *words):
        self.path.write_bytes(self.snapshot.to_bytes())
        return rtgprof_json(*words, self.elf, self.path)
