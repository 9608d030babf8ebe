"""Parts for small Cortex-M programs and gmon files whose right profile is known."""
import re
import struct
import subprocess
from pathlib import Path

BASE, SIZE = 0x1000, 64
HEADER = struct.pack("<4sI12x", b"gmon", 1)


def function(name: str, local: bool = False, typed: bool = True, size: int = SIZE,
             code: str = "") -> str:
    head = ("" if local else f".globl {name}\n") + (f".type {name},%function\n" if typed else "")
    return f"{head}{name}:\n{code}\n.space {size}-(.-{name})\n.size {name},{size}\n"


def functions(names: str) -> str:
    return "".join(map(function, names.split()))


def at(index: int, offset: int = 8) -> int:
    """An address in the function at this index, where all have the usual size."""
    return BASE + SIZE * index + offset


def histogram(samples: dict[int, int], low: int = BASE, high: int = BASE + 0x800, width: int = 2,
              hz: int = 100, unit: bytes = b"seconds") -> bytes:
    bins = [0] * -((low - high) // width)
    for address, count in samples.items():
        bins[(address - low) // width] += count
    return struct.pack(f"<BIIII15sc{len(bins)}H", 0, low, high, len(bins), hz, unit, unit[:1],
                       *bins)


def arc(caller: int, callee: int, count: int) -> bytes:
    return struct.pack("<BIII", 1, caller, callee, count)


def call(caller: int, callee: int, count: int) -> bytes:
    return arc(at(caller, 20), at(callee, 6), count)


def link(folder: Path, assembly: str, *flags: str) -> Path:
    source, elf = folder / "t.s", folder / "t.elf"
    source.write_text(".syntax unified\n" + assembly)
    subprocess.run(["arm-none-eabi-as", "-mcpu=cortex-m3", "-mthumb", source, "-o", folder / "t.o"],
                   check=True)
    subprocess.run(["arm-none-eabi-ld", "-e0", f"-Ttext={BASE:#x}", "-Tdata=0x100", *flags,
                    folder / "t.o", "-o", elf], check=True)
    return elf


def build(folder: Path, assembly: str, *profiles: bytes, flags: tuple[str, ...] = ()) -> list[Path]:
    """Return the ELF, then a gmon file for each string of records."""
    files = [folder / f"{index}.gmon" for index in range(len(profiles))]
    for file, records in zip(files, profiles):
        file.write_bytes(HEADER + records)
    return [link(folder, assembly, *flags), *files]


def flat_rows(text: str) -> dict[str, tuple[float, int]]:
    """Self seconds and calls by name, from a printed flat profile."""
    row = r"^ *[\d.]+ +[\d.]+ +([\d.]+)(?: +(\d+) +[\d.]+ +[\d.]+)?(?: +\+-[\d.]+)? +(\S.*)$"
    return {name: (float(seconds), int(calls or 0))
            for seconds, calls, name in re.findall(row, text.split("\f")[0], re.M)}


def openocd(samples: dict[int, int], release: str, order: str = "<",
            bounds: tuple[int, int] | None = None) -> bytes:
    """A whole file as `profile` writes it in "0.12" or in "current", at 100 samples a second."""
    def record(low: int, high: int, bins: list[int]) -> bytes:
        return (struct.pack(order + "BIIII15sc", 0, low, high % 2**32, len(bins), 100, b"seconds",
                            b"s") + struct.pack(f"<{len(bins)}H", *bins))

    out = struct.pack(order + "4sI12x", b"gmon", 1)
    samples = {address % 2**32: count for address, count in samples.items()}
    if release == "0.12":
        low, high = bounds or (min(samples), min(max(samples) + 1, 2**32 - 1))
        bins = [0] * min((high - low) // 2, 128 * 1024)
        for address, count in samples.items():
            if low <= address < high:
                bins[(address - low) * len(bins) // (high - low)] += count
        return out + record(low, high, bins)
    clusters: list[list[int]] = []
    for address in sorted(samples):
        if not clusters or address - clusters[-1][-1] >= 32:
            clusters.append([])
        clusters[-1].append(address)
    for cluster in clusters:
        starts = range(cluster[0], cluster[-1] + 1, 2)
        out += record(starts[0], starts[-1] + 2,
                      [(samples.get(start, 0) + samples.get(start + 1, 0)) * (start + 2 < 2**32)
                       for start in starts])
    return out
