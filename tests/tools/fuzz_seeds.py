"""Writes small valid inputs for each fuzzer, and the program that they fit: fuzz_seeds.py DIR"""
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

import foreign_traces as build

SOURCE = "void leaf(void) {} void work(void) { leaf(); } int main(void) { work(); return 0; }"


@dataclass
class Seed:
    data: bytes
    boundaries: Iterable[int] = ()  # the lengths at which the format cannot show a cut


def link_program(path: Path) -> dict[str, int]:
    subprocess.run(["cc", "-no-pie", "-Wl,--build-id=none", "-xc", "-", "-o", path], input=SOURCE,
                   text=True, check=True)
    listing = subprocess.check_output(["nm", "--defined-only", path], text=True)
    return {name: int(address, 16) for address, _, name in map(str.split, listing.splitlines())}


def text(data: bytes) -> Seed:
    return Seed(data, [at + 1 for at, byte in enumerate(data) if byte == ord("\n")])


def records(*parts: bytes) -> Seed:
    return Seed(b"".join(parts), [len(b"".join(parts[:count + 1])) for count in range(len(parts))])


def gmon_seeds(at: dict[str, int]) -> dict[str, list[Seed]]:
    def pack(layout: str, *values: object) -> bytes:
        return struct.pack("=" + layout.replace("P", "Q" if sys.maxsize > 2**32 else "I"), *values)

    low, bins = at["leaf"], pack("8H", 1, 0, 7, 65535, 0, 0, 2, 0)
    arcs = [(at[caller] + 4, at[callee] + 4, 3)
            for caller, callee in [("main", "work"), ("work", "leaf"), ("leaf", "work")]]
    gnu = records(pack("4sI12x", b"gmon", 1),
                  pack("BPPII15sc", 0, low, low + 32, 8, 100, b"seconds", b"s") + bins,
                  *(pack("BPPI", 1, *arc) for arc in arcs), pack("BIPP", 2, 1, low, 9))
    start = len(pack("PPI", 0, 0, 0))
    bsd = [records(pack("PPI", low, low + 32, start + len(rest + bins)) + rest + bins,
                   *(pack("PPP", *arc) for arc in arcs))
           for rest in (pack("II12x", 0x51879, 1000), b"")]
    return {"gmon": [gnu], "bsd-gmon": bsd}


def qnx_seeds() -> dict[str, list[Seed]]:
    calls = build.QnxTrace("8.0.0", cpus=2)
    calls.buffer(0, 1)
    calls.library(0, 30, 2**40, 0x10000, "/lib/libsum.so")
    for cpu in 0, 1:
        calls.state(0, "RUNNING", 30 + cpu, 1, cpu)
    calls.call(10, 20, 0x1000)
    calls.call(30, 40, 2**40 + 8)
    calls.buffer(50, 3)
    calls.state(60, "MUTEX", 30, 1)
    traces = [build.qnx_example(), build.qnx_example("6.5.0", big_endian=True), calls]
    return {"kev": [records(trace.kev()[:-16 * len(trace.slots)], *trace.slots)
                    for trace in traces],
            "traceprinter": [text(trace.text()) for trace in traces]}


def systemview_seeds() -> list[Seed]:
    packets = build.SYSTEMVIEW_EXAMPLE
    ends = [len(build.systemview_stream(packets[:count])) for count in range(len(packets) + 1)]
    stream = build.systemview_stream(packets)
    return [Seed(stream, ends), Seed(build.svdat(stream, stream))]


def seeds(program: Path) -> dict[str, list[Seed]]:
    """By fuzzer. Links `program` first."""
    at = link_program(program)
    return {
        **gmon_seeds(at),
        **qnx_seeds(),
        "ptrace": [text(build.ptrace_example(base + at["work"], base + at["leaf"]))
                   for base in (0, 0x10000000)],
        "systemview": systemview_seeds(),
        "tracex": [Seed(build.tracex_example()), Seed(build.tracex_example(True, True, 3, 2))],
        "ftrace": [text(build.ftrace_example()), text(build.TRACE_CMD_EXAMPLE.encode())],
    }


def main(folder: Path) -> None:
    for fuzzer, inputs in seeds(folder / "program").items():
        corpus = folder / "corpus" / fuzzer
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(inputs):
            (corpus / str(number)).write_bytes(seed.data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
