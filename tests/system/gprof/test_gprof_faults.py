"""Inputs that GNU gprof 2.40 gets wrong, each with its right values."""
import re

import pytest
from gmon_cases import BASE, arc, at, build, call, flat_rows, function, functions, histogram
from product import rtgprof, rtgprof_json

RAM = 0x20000000
THREE = functions("main hot end")
RAM_CODE = '.section .ramfunc,"ax"\n' + functions("ram_a ram_b")
IN_RAM = (f"--section-start=.ramfunc={RAM:#x}",)
OUTSIDE = "<outside any function>"


def flat(files, *flags):
    return flat_rows(rtgprof("-b", "-p", *flags, *files).stdout)


def arcs(files):
    report = rtgprof_json(*files)
    names = {row["id"]: row["name"] for row in report["functions"]}
    return {(names.get(row["caller"]), names[row["callee"]]): row["calls"]
            for row in report["arcs"]}


@pytest.mark.parametrize("clone", ["f.part.0", "f.isra.0", "f.cold", "f.cold.1", "f.lto_priv.0",
                                   "f.constprop.0.isra.0", "f.llvm.123", "f.__uniq.77", "f$veneer"])
def test_compiler_clones_keep_their_time(tmp_path, clone):
    files = build(tmp_path, functions("main idle") + function(clone, local=True) + function("end"),
                  histogram({at(2): 100}) + call(0, 2, 1))
    assert flat(files) == {clone: (1, 1)}


def test_last_function_gets_its_time(tmp_path):
    files = build(tmp_path, functions("main hot"),
                  histogram({at(0): 100, at(1): 900}) + call(0, 1, 1))
    assert flat(files) == {"hot": (9, 1), "main": (1, 0)}


def test_code_need_not_be_in_dot_text(tmp_path):
    files = build(tmp_path, '.section .flash.text,"ax"\n' + THREE, histogram({at(1): 100}),
                  flags=(f"--section-start=.flash.text={BASE:#x}",))
    assert flat(files) == {"hot": (1, 0)}


@pytest.mark.parametrize("section", ['.ramfunc,"ax"', '.ramfunc,"aw"'])
def test_code_in_ram(tmp_path, section):
    code = functions("main end") + f".section {section}\n" + functions("ram_a ram_b")
    files = build(tmp_path, code,
                  histogram({at(0): 100}) + histogram({RAM + 8: 200, RAM + 72: 300}, RAM, RAM + 128)
                  + arc(at(0), RAM + 6, 5) + arc(at(0), RAM + 70, 7), flags=IN_RAM)
    assert flat(files) == {"main": (1, 0), "ram_a": (2, 5), "ram_b": (3, 7)}


def test_time_in_rom_has_its_own_row(tmp_path):
    files = build(tmp_path, functions("main last_in_flash") + RAM_CODE,
                  histogram({at(0): 100}) + histogram({0x8008: 500}, 0x8000, 0x8040), flags=IN_RAM)
    assert flat(files) == {"main": (1, 0), OUTSIDE: (5, 0)}


def test_function_ends_at_its_size_and_keeps_its_padding(tmp_path):
    code = (function("padded", size=62) + ".balign 16\n" + function("short") + ".space 64\n"
            + function("end"))
    files = build(tmp_path, code, histogram({at(0, 62): 100, at(2): 300}))
    assert flat(files) == {"padded": (1, 0), OUTSIDE: (3, 0)}


def test_sum_does_not_wrap(tmp_path):
    elf, *profiles = build(tmp_path, THREE,
                           *[histogram({at(1): 40000}) + call(0, 1, 3_000_000_000)] * 2)
    rtgprof("-s", elf, *profiles, cwd=tmp_path)
    result = rtgprof("-b", "-p", elf, tmp_path / "gmon.sum")
    assert (flat_rows(result.stdout), result.stderr) == ({"hot": (800, 6_000_000_000)}, "")


@pytest.mark.parametrize("summed", [False, True])
@pytest.mark.parametrize("other", [
    histogram({at(1): 1000}, hz=1000),
    histogram({at(1): 100}, high=BASE + 0x400, width=16),
    histogram({at(1): 100}, low=BASE + 0x40, high=BASE + 0x900),
], ids=["rate", "bins", "range"])
def test_unlike_histograms_add_up(tmp_path, other, summed):
    files = build(tmp_path, THREE, histogram({at(1): 100}), other)
    if summed:
        rtgprof("-s", *files, cwd=tmp_path)
        files = [files[0], tmp_path / "gmon.sum"]
    assert flat(files) == {"hot": (2, 0)}


@pytest.mark.parametrize("width", [1, 3, 5, 6, 7, 12])
def test_bins_of_any_width_lose_nothing(tmp_path, width):
    samples = {at(1, 16 + offset): 100 for offset in range(8)}
    files = build(tmp_path, THREE, histogram(samples, high=BASE + 256 * width, width=width))
    assert flat(files) == {"hot": (8, 0)}


@pytest.mark.parametrize("width", [4, 16, 64])
def test_ecos_writes_the_last_byte_as_the_end(tmp_path, width):
    files = build(tmp_path, THREE, histogram({at(1, 0): 500}, high=BASE + 0x7FF, width=width))
    assert flat(files) == {"hot": (5, 0)}


@pytest.mark.parametrize("exception_return", [0xFFFFFFF9, 0xFFFFFFED, 0])
def test_calls_from_no_function_count(tmp_path, exception_return):
    files = build(tmp_path, functions("main isr end"),
                  histogram({at(1): 100}) + arc(exception_return, at(1, 6), 50) + call(0, 1, 2))
    assert flat(files) == {"isr": (1, 52)}
    assert arcs(files) == {(None, "isr"): 50, ("main", "isr"): 2}


@pytest.mark.parametrize("routine", [function("asm_fn", typed=False),
                                     function("asm_fn", typed=False, local=True),
                                     ".globl asm_fn\nasm_fn:\n.space 64\n"],
                         ids=["sized", "local", "bare"])
def test_untyped_assembler_gets_its_calls(tmp_path, routine):
    files = build(tmp_path, functions("main before") + routine + function("end"),
                  histogram({at(2): 100}) + call(0, 2, 9))
    assert flat(files) == {"asm_fn": (1, 9)}


@pytest.mark.parametrize("label", ["_stext", "data_start"])
def test_linker_label_does_not_hide_a_static_function(tmp_path, label):
    code = function("main") + f".globl {label}\n{label}:\n" + function("hot", local=True)
    files = build(tmp_path, code, histogram({at(1): 100}) + call(0, 1, 2))
    assert flat(files) == {"hot": (1, 2)}


def test_linker_label_below_the_code_gets_no_time(tmp_path):
    files = build(tmp_path, THREE, histogram({0x800: 100}, low=0))  # _end and others are at 0x100
    assert flat(files) == {OUTSIDE: (1, 0)}


@pytest.mark.parametrize("thumb_bit", [1, 0])
def test_call_that_never_returns(tmp_path, thumb_bit):
    code = function("main", code=".space 60\nbl panic") + functions("innocent panic end")
    files = build(tmp_path, code, histogram({at(2): 100}) + arc(at(1, thumb_bit), at(2, 7), 1))
    assert arcs(files) == {("main", "panic"): 1}
    assert re.search(r"^\[\d+\].* main \[", rtgprof("-b", "-q", *files).stdout, re.M)


def test_caller_rounded_down_to_its_first_byte(tmp_path):
    files = build(tmp_path, functions("innocent early leaf end"),
                  histogram({at(2): 100}) + arc(at(1, 0), at(2, 6), 1))
    assert arcs(files) == {("early", "leaf"): 1}


def test_wrong_load_address_is_named_with_its_remedy(tmp_path):
    files = build(tmp_path, THREE,
                  histogram({0x401048: 500}, 0x401000, 0x4010C0) + arc(0x401010, 0x401046, 3))
    advice = rtgprof("-b", *files).stderr
    assert "0x401048" in advice and "0x1000-0x10c0" in advice and "--load-offset 0x400000" in advice
    assert flat(files, "--load-offset", "0x400000") == {"hot": (5, 3)}


def test_rate_of_zero_is_named(tmp_path):
    result = rtgprof("-b", *build(tmp_path, THREE, histogram({at(1): 70}, hz=0) + call(0, 1, 4)))
    assert "rate of 0" in result.stderr and "seconds" not in result.stdout
    assert flat_rows(result.stdout) == {"hot": (70, 4)}
