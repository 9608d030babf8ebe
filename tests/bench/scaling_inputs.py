"""Inputs of any size for scaling.py. Each writes into a folder, and gives the command's operands.
"""
import dataclasses
import gzip
import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import foreign_traces as foreign
import recordings
import synth
from snapshot_writer import Event, Snapshot, Wait, console_lines

PERIOD_US = 100


def program(folder: Path, functions: int = 300) -> tuple[str, list[int]]:
    """An ELF with a function at every 256 bytes from 0, which is where recordings.py has them."""
    starts = [0x100 * index for index in range(functions + 1)]
    target = dataclasses.replace(synth.TARGETS["x86-64"], base=0)
    names = ["main", *(f"function_{index}" for index in range(1, functions))]
    synth.link(synth.Program(target, names, [False] * functions, starts), folder / "elf", True)
    return "elf", starts


def events(folder: Path, count: int) -> list[str]:
    recordings.write(folder / "run", count, calls=4, logs=True)
    return [program(folder)[0], "run"]


def functions(folder: Path, count: int) -> list[str]:
    return [path.name for path in synth.generate(folder / "synth", count, dwarf=True)]


def switching_threads(folder: Path, count: int) -> list[str]:
    (folder / "trace").write_bytes(foreign.ftrace_crowd(count))
    return ["trace"]


def working_threads(folder: Path, count: int) -> list[str]:
    """Each has samples and a traced call, in a stream of its own as on Linux."""
    elf, starts = program(folder)
    snapshot = Snapshot(bits=64, flags=0)
    for index in range(count):
        thread = snapshot.thread(f"w{index}")
        function, time = starts[1 + index % 200], index * PERIOD_US
        stream = snapshot.stream(None, thread)
        stream.add(time, Event.FUNCTION_ENTER, 0, function, 0x10)
        stream.add(time + 10, Event.SAMPLE, 0, function + 8)
        stream.add(time + 50, Event.FUNCTION_EXIT, 0, function)
        stream.add(time + 60, Event.BLOCK, Wait.SLEEP)
        snapshot.sample(function + 8, 3, thread)
        snapshot.threads[thread].running = 60
    (folder / "run").write_bytes(snapshot.to_bytes())
    return [elf, "run"]


def runs(folder: Path, count: int) -> list[str]:
    """A file for each, as a program that forks leaves them."""
    elf, starts = program(folder)
    for index in range(count):
        snapshot = Snapshot(bits=64)
        snapshot.boot = index + 1
        thread = snapshot.thread("worker", id=index + 1)
        snapshot.stream(thread=thread).add(PERIOD_US, Event.SEND)
        for function in starts[1:20]:
            snapshot.sample(function + 8, 3, thread)
            snapshot.arc(0x10, function + 6, 5)
        (folder / str(index)).write_bytes(snapshot.to_bytes())
    return [elf, *map(str, range(count))]


def snapshot_bytes(folder: Path, count: int) -> bytes:
    recordings.write(folder / "run", count)
    return (folder / "run").read_bytes()


def console_log(folder: Path, count: int) -> bytes:
    return foreign.lines(console_lines(snapshot_bytes(folder, count)))


def qnx(count: int) -> foreign.QnxTrace:
    trace = foreign.QnxTrace()
    trace.time(0)
    for index in range(count // 2):
        trace.state(index * PERIOD_US, "READY", 20, 1 + index % 2)
        trace.state(index * PERIOD_US, "RUNNING", 20, 2 - index % 2)
    return trace


def ptrace(_: Path, count: int) -> bytes:
    return foreign.ptrace(*(f"enex {0x100 * (index % 50):x} 10 {1 + index % 4} {index * 8:x} +4 0"
                            for index in range(count // 2)))


def ftrace(_: Path, count: int) -> bytes:
    tasks = ("a", 7), ("b", 8)
    return foreign.lines(foreign.ftrace_switch(us, tasks[us % 2], "R", tasks[1 - us % 2])
                         for us in range(count))


def systemview(_: Path, count: int) -> bytes:
    task_runs, two_switches = 4, bytearray()
    for task in 0x40, 0x80:
        two_switches += foreign.leb(task_runs, task, PERIOD_US)
    return foreign.systemview_stream([]) + two_switches * (count // 2)


def tracex(_: Path, count: int) -> bytes:
    threads, resume = (0x100, 0x200), 1
    return foreign.tracex([(index * PERIOD_US, threads[index % 2], resume, threads[1 - index % 2],
                            0, 0, threads[1 - index % 2]) for index in range(count)])


FORMATS: dict[str, Callable[[Path, int], bytes]] = {
    "snapshot": snapshot_bytes,
    "snapshot.gz": lambda folder, count: gzip.compress(snapshot_bytes(folder, count), 1),
    "console log": console_log,
    "kev": lambda _, count: qnx(count).kev(),
    "traceprinter": lambda _, count: qnx(count).text(),
    "ptrace": ptrace,
    "ftrace": ftrace,
    "SystemView": systemview,
    "TraceX": tracex,
}


def in_format(name: str) -> Callable[[Path, int], list[str]]:
    def write(folder: Path, count: int) -> list[str]:
        (folder / "trace").write_bytes(FORMATS[name](folder, count))
        return ["trace"]
    return write


@contextmanager
def live_target(worker: Path, messages: int) -> Iterator[list[str]]:
    """tests/programs/posix/worker.c on loopback, with so many log messages in its ring."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([worker], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"PROFILE_TFTP_PORT": str(port)}) as process:
        assert process.stdin and process.stdout
        for command in "on", f"log {messages}":
            print(command, file=process.stdin, flush=True)
            process.stdout.readline()
        yield [f"tftp://127.0.0.1:{port}"]
        process.kill()
