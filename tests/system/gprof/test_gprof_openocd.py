"""The files of OpenOCD's `profile`."""
import struct

import pytest
from gmon_cases import flat_rows, function, openocd
from product import rtgprof, run

TARGETS = {
    "cortex-m": ("arm-none-eabi", [], 0x8000000, "<"),
    "big-endian": ("arm-none-eabi", ["-EB"], 0x8000000, ">"),
    "rv64": ("riscv64-unknown-elf", [], 0x80000000, "<"),
    "rv64-high": ("riscv64-unknown-elf", [], 0xffffffff80200000, "<"),
    "big-endian-64": ("aarch64-linux-gnu", ["-EB"], 0x100008000, ">"),
}
CODE = (function("main", size=256) + function("crc") + function("spin", size=2)
        + function("rest", size=190))
SAMPLES = {0x10: 10, 0x20: 90, 0x100: 200, 0x13e: 300, 0x140: 400}
RIGHT = {"main": 1, "crc": 5, "spin": 4}
both_releases = pytest.mark.parametrize("release", ["0.12", "current"])


def program(folder, target="cortex-m"):
    tools, flags, base, _ = TARGETS[target]
    (folder / "t.s").write_text(CODE)
    run(f"{tools}-as", *flags, "t.s", "-o", "t.o", cwd=folder)
    run(f"{tools}-ld", *flags, "-e0", f"-Ttext={base:#x}", "t.o", cwd=folder)
    return base


def report(folder, data, *flags):
    (folder / "gmon.out").write_bytes(data)
    result = rtgprof("-b", "-p", *flags, cwd=folder)
    return {name: row[0] for name, row in flat_rows(result.stdout).items()}, result.stderr


def moved(base):
    return {base + offset: count for offset, count in SAMPLES.items()}


@both_releases
@pytest.mark.parametrize("target", TARGETS)
def test_every_sample_goes_to_its_function(tmp_path, target, release):
    data = openocd(moved(program(tmp_path, target)), release, TARGETS[target][3])
    assert report(tmp_path, data) == (RIGHT, "")
    rtgprof("-s", cwd=tmp_path)
    assert report(tmp_path, (tmp_path / "gmon.sum").read_bytes()) == (RIGHT, "")


@pytest.mark.parametrize("low, high", [(0, 0x200), (0, 0x1ff), (1, 0x200), (0, 0x50001)])
def test_range_given_by_the_user(tmp_path, low, high):
    base = program(tmp_path)
    samples = {base + 0x20: 100, base + 0x102: 500, base + 0x146: 400}
    data = openocd(samples, "0.12", bounds=(base + low, base + high))
    assert report(tmp_path, data)[0] == {"main": 1, "crc": 5, "rest": 4}


@both_releases
def test_file_written_as_text_on_windows(tmp_path, release):
    data = openocd(moved(program(tmp_path)), release)
    assert b"\n" in data
    assert report(tmp_path, data.replace(b"\n", b"\r\n")) == (RIGHT, "")


def test_samples_of_a_halted_core(tmp_path):
    data = openocd({**moved(program(tmp_path)), 0xffffffff: 50}, "current")
    rows, warnings = report(tmp_path, data)
    assert rows == RIGHT and "halted" in warnings


def test_big_endian_bins_of_other_writers_stay_so(tmp_path):
    base = program(tmp_path, "big-endian")
    data = struct.pack(">4sI12xBIIII15sc2H", b"gmon", 1, 0, base + 0xfe, base + 0x102, 2, 100,
                       b"seconds", b"s", 100, 300)
    assert report(tmp_path, data) == ({"main": 1, "crc": 3}, "")


@both_releases
def test_no_load_offset_is_made_up_from_the_lowest_sample(tmp_path, release):
    data = openocd(moved(program(tmp_path) + 0x20000), release)
    assert "--load-offset ADDRESS" in report(tmp_path, data)[1]
    assert report(tmp_path, data, "--load-offset", "0x20000") == (RIGHT, "")
