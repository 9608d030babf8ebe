#!/usr/bin/env python3
"""Make OUT.elf, OUT.gmon and OUT.syms (for -S) of any size. Equal arguments give equal bytes.

The ELF is symbols and filler, and cannot run. Functions get a random rank and call deeper ranks;
half of the calls go to a few popular utilities; 1% recurse; one in 200 starts a small ring.
"""
import argparse
import itertools
import random
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    prefix: str  # of its binutils
    as_flags: tuple[str, ...]
    ld_flags: tuple[str, ...]
    order: str  # for struct
    pointer: str
    base: int
    alignment: int

    @property
    def thumb(self) -> bool:
        return self.prefix == "arm-none-eabi-"


TARGETS = {
    "x86-64": Target("x86_64-linux-gnu-", (), (), "<", "Q", 0x401000, 16),
    "i386": Target("x86_64-linux-gnu-", ("--32",), ("-melf_i386",), "<", "I", 0x8049000, 16),
    "cortex-m": Target("arm-none-eabi-", ("-mcpu=cortex-m3",), (), "<", "I", 0x8000000, 2),
    "cortex-m-be": Target("arm-none-eabi-", ("-mcpu=cortex-m3", "-EB"), ("-EB", "--be8"), ">", "I",
                          0x8000000, 2),
}
NOUNS = "net k sys uart spi fs mem sched timer log gpio usb dma irq buf tcp".split()
VERBS = "init read write poll lock unlock alloc free send recv update check".split()
FUNCTIONS_PER_FILE = 100

Graph = dict[tuple[int, int], int]  # (caller, callee): calls


@dataclass
class Program:
    target: Target
    names: list[str]
    local: list[bool]
    starts: list[int]  # and the end of the last

    def size(self, index: int) -> int:
        return self.starts[index + 1] - self.starts[index]


def random_program(rng: random.Random, target: Target, count: int) -> Program:
    names = ["main"] + [f"{rng.choice(NOUNS)}_{rng.choice(VERBS)}_{i}" for i in range(1, count)]
    local = [i > 0 and rng.random() < 0.4 for i in range(count)]
    sizes = [16 + min(int(rng.lognormvariate(4.0, 0.9)), 4000) for _ in range(count)]
    aligned = [size + -size % target.alignment for size in sizes]
    return Program(target, names, local, list(itertools.accumulate([target.base] + aligned)))


def random_graph(rng: random.Random, count: int, arcs: int, back: float) -> Graph:
    graph: Graph = {}
    ranked = list(range(1, count))
    rng.shuffle(ranked)
    ranked.insert(0, 0)

    def add(caller: int, callee: int) -> None:
        if len(graph) < arcs:
            calls = min(int(rng.paretovariate(0.6)), 1000000)
            graph.setdefault((ranked[caller], ranked[callee]), calls)

    for rank in range(1, count):
        add(rng.randrange(rank), rank)
    for _ in range(count // 100):
        rank = rng.randrange(1, count)
        add(rank, rank)
    for _ in range(count // 200):
        length = rng.randint(2, 6)
        first = rng.randrange(1, count - length)
        for step in range(length):
            add(first + step, first + (step + 1) % length)
    for _ in range(int(arcs * back)):
        rank = rng.randrange(2, count)
        add(rank, rng.randrange(1, rank))
    while len(graph) < arcs:
        rank = rng.randrange(count - 1)
        popular = rng.random() < 0.5
        add(rank, count - int((count - rank) ** rng.random()) if popular
            else rng.randrange(rank + 1, count))
    return graph


def random_bins(rng: random.Random, program: Program, bin_bytes: int) -> list[int]:
    base = program.starts[0]
    bins = [0] * -((base - program.starts[-1]) // bin_bytes)
    for index, start in enumerate(program.starts[:-2]):  # gprof cannot credit the last function
        if rng.random() < 0.3:
            for _ in range(rng.randint(1, 6)):
                hit = (start - base + rng.randrange(program.size(index))) // bin_bytes
                bins[hit] = min(65535, bins[hit] + int(rng.paretovariate(0.9)))
    return bins


def assembly(program: Program, indexes: range) -> str:
    thumb = program.target.thumb
    parts = [".syntax unified\n.thumb\n.text\n" if thumb else ".text\n"]
    for index in indexes:
        name = program.names[index]
        filler = program.size(index) - (4 if thumb else 2)
        parts.append("" if program.local[index] else f".globl {name}\n")
        parts.append(f".type {name},%function\n{name}:\nnop\n.space {filler}\n"
                     f"{'bx lr' if thumb else 'ret'}\n.size {name},.-{name}\n")
    return "".join(parts)


def link(program: Program, elf: Path, dwarf: bool) -> None:
    target, count = program.target, len(program.names)
    step = FUNCTIONS_PER_FILE if dwarf else count
    with tempfile.TemporaryDirectory(dir=elf.parent) as folder:
        objects = []
        for first in range(0, count, step):
            source = Path(folder, f"u{first // step}.s")
            source.write_text(assembly(program, range(first, min(count, first + step))))
            objects.append(f"{source.stem}.o")
            subprocess.run([f"{target.prefix}as", *target.as_flags, *["--gdwarf-4"] * dwarf,
                            source.name, "-o", objects[-1]], cwd=folder, check=True)
        subprocess.run([f"{target.prefix}ld", *target.ld_flags, "-e", "main", "-z", "noexecstack",
                        f"-Ttext={target.base:#x}", "-o", elf.resolve(), *objects],
                       cwd=folder, check=True)


def gmon_bytes(target: Target, bins: list[int], bin_bytes: int, arcs: list[tuple[int, int, int]],
               layout: str = "gnu", hz: int = 1000) -> bytes:
    """`layout` is gnu, bsd or 4.4bsd."""
    def pack(fields: str, *values: object) -> bytes:
        return struct.pack(target.order + fields.replace("P", target.pointer), *values)

    span = pack("PP", target.base, target.base + len(bins) * bin_bytes)
    counts = pack(f"{len(bins)}H", *bins)
    if layout == "gnu":
        return (pack("4sI12xB", b"gmon", 1, 0) + span
                + pack("II15sc", len(bins), hz, b"seconds", b"s")
                + counts + b"".join(pack("BPPI", 1, *arc) for arc in arcs))
    body = (pack("II12x", 0x51879, hz) if layout == "4.4bsd" else b"") + counts
    return (span + pack("I", len(span) + 4 + len(body)) + body
            + b"".join(pack("PPP", *arc) for arc in arcs))


def generate(out: Path, count: int, target: str = "x86-64", seed: int = 1, dwarf: bool = False,
             arcs_each: float = 5, back: float = 0, chain: bool = False, bin_bytes: int = 4,
             layout: str = "gnu") -> tuple[Path, Path]:
    """Return the ELF and the gmon file."""
    rng = random.Random(seed)
    program = random_program(rng, TARGETS[target], count)
    elf, gmon = Path(f"{out}.elf"), Path(f"{out}.gmon")
    link(program, elf, dwarf)
    Path(f"{out}.syms").write_text("".join(
        f"{start:x} {'t' if local else 'T'} {name}\n"
        for start, local, name in zip(program.starts, program.local, program.names)))
    bins = random_bins(rng, program, bin_bytes)
    graph = ({(index, index + 1): 1 for index in range(count - 1)} if chain else
             random_graph(rng, count, min(int(arcs_each * count), count * (count - 1) // 2), back))
    arcs = sorted((program.starts[caller] + rng.randrange(2, program.size(caller), 2),
                   program.starts[callee] + 6, calls) for (caller, callee), calls in graph.items())
    gmon.write_bytes(gmon_bytes(program.target, bins, bin_bytes, arcs, layout))
    return elf, gmon


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", dest="out", type=Path, required=True)
    parser.add_argument("-n", dest="count", type=int, required=True, help="functions, at least 3")
    parser.add_argument("-g", dest="dwarf", action="store_true", help="emit DWARF")
    parser.add_argument("--target", choices=TARGETS, default="x86-64")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--back", type=float, default=0,
                        help="share of arcs that go up the ranks, and fuse into a giant cycle")
    parser.add_argument("--chain", action="store_true", help="each function calls only the next")
    generate(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
