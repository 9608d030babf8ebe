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
    row = r"^ *[\d.]+ +[\d.]+ +([\d.]+)(?: +(\d+) +[\d.]+ +[\d.]+)? +(\S.*)$"
    return {name: (float(seconds), int(calls or 0))
            for seconds, calls, name in re.findall(row, text.split("\f")[0], re.M)}
