"""An empty or doubtful report says why, and what to do."""
import gzip
import struct

import pytest
from gmon_cases import BASE, HEADER, at, build, call, flat_rows, function, functions, histogram
from product import rtgprof, rtgprof_json, run

THREE = functions("main hot end")
SAMPLES, CALLS = histogram({at(1): 100}), call(0, 1, 4)


@pytest.fixture
def sound(tmp_path):
    return build(tmp_path, THREE, SAMPLES + CALLS)


def test_a_bsd_file_that_begins_like_utf_16_is_not_taken_for_text(sound):
    low = 0xfffe
    sound[1].write_bytes(struct.pack("<III2H", low, low + 4, 16, 40, 0))
    result = rtgprof("-b", "--load-offset", low - at(1), *sound)
    assert flat_rows(result.stdout) == {"hot": (0.4, 0)}


def test_sound_input_gets_no_warning(sound):
    assert rtgprof(*sound).stderr == ""


@pytest.mark.parametrize("records, cause, remedy", [
    (SAMPLES, "no calls were counted", "-pg"),
    (CALLS, "no samples", "timer"),
    (histogram({}) + CALLS, "timer never fired", "Run for longer"),
    (histogram({at(1): 65535}) + CALLS, "saturated at 65535", "shorter run"),
    (SAMPLES + call(0, 1, 0xFFFFFFFF), "saturated at 4294967295", "shorter run"),
    (histogram({at(1): 100}, width=256) + CALLS, "span several functions", "smaller bucket"),
    (histogram({at(1): 5}) + CALLS, "too few samples to rank", "run for longer"),
    (SAMPLES + CALLS + call(0, 9, 7), "7 calls went to addresses in no known function", "left out"),
], ids=range(8))
def test_doubtful_profile(tmp_path, records, cause, remedy):
    warnings = rtgprof("-b", *build(tmp_path, THREE, records)).stderr.splitlines()
    assert len(warnings) == 1 and cause in warnings[0] and remedy in warnings[0]


@pytest.mark.parametrize("option, records, remedy",
                         [("-q", SAMPLES, "-pg"), ("-p", CALLS, "timer")], ids=["graph", "flat"])
def test_table_that_the_data_cannot_fill(tmp_path, option, records, remedy):
    assert remedy in rtgprof(option, *build(tmp_path, THREE, records), status=1).stderr


def test_full_bin_that_a_repeat_carries_on_is_not_saturated(tmp_path):
    result = rtgprof("-b", *build(tmp_path, THREE, histogram({at(1): 65535}) + SAMPLES + CALLS))
    assert (flat_rows(result.stdout), result.stderr) == ({"hot": (656.35, 4)}, "")


def test_rebuilt_program(tmp_path):
    files = build(tmp_path, function("main", size=0x700), SAMPLES + call(0, 9, 1) + call(0, 12, 1))
    assert "give the very ELF that ran" in rtgprof(*files).stderr


def test_stripped_program_and_its_remedy(sound, tmp_path):
    (tmp_path / "names").write_text(run("arm-none-eabi-nm", sound[0]).stdout)
    run("arm-none-eabi-strip", sound[0])
    assert "before strip" in rtgprof(*sound, status=1).stderr
    assert flat_rows(rtgprof("-b", "-S", tmp_path / "names", *sound).stdout) == {"hot": (1, 4)}


@pytest.mark.parametrize("saved", [
    lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"), lambda text: f"\nt.elf:\n\n{text.strip()}".encode(),
    lambda text: gzip.compress(text.encode())], ids=["crlf", "bom", "utf-16", "title", "gzip"])
def test_symbol_list_as_users_save_it(sound, tmp_path, saved):
    listing = f"{at(1, 0):x} T renamed\n{BASE:x} T main\n         U puts\n{at(2, 0):x} 40 t end\n"
    (tmp_path / "names").write_bytes(saved(listing))
    assert flat_rows(rtgprof("-b", "-S", tmp_path / "names", *sound).stdout) == {"renamed": (1, 4)}


def test_arguments_in_the_wrong_order(sound):
    assert "wrong order" in rtgprof(*reversed(sound), status=1).stderr
    assert "name the program" in rtgprof(sound[1], status=1).stderr


@pytest.mark.parametrize("option", ["-phto", "-Qhto", "-kmain/hto", "-ehto", "-Chto", "-phto.c"])
def test_symspec_that_matches_nothing(sound, option):
    assert "'hto" in rtgprof(option, *sound).stderr


@pytest.mark.parametrize("option", ["-l", "-A"])
def test_lines_without_debug_information(sound, option):
    assert "compile with -g" in rtgprof(option, *sound).stderr


@pytest.mark.parametrize("options, cause", [
    ("-d", "-d (--debug)"), ("-O prof", "-O prof"), ("-O x", "not a format"),
    ("-r -R map", "exclude each other"), ("--demangle=x", "not a style"), ("-w x", "--width"),
    ("--json -A", "--json"), ("--by-thread", "no threads"), ("-R missing", "missing: No such"),
    ("-R /dev/null", "nm -o"), ("-S /dev/null", "what nm prints")])
def test_refusals_name_the_option(sound, options, cause):
    assert cause in rtgprof(*options.split(), *sound, status=1).stderr


@pytest.mark.parametrize("contents, cause", [
    (HEADER[:10], "offset 10: the file is truncated"),
    (HEADER + SAMPLES[:-1], "offset 20: the file ends inside a histogram"),
    (HEADER + CALLS + CALLS[:5], "offset 33: the file ends inside an arc"),
    (HEADER + b"\2\xff\xff\xff\xff", "offset 20: the file ends inside a list of block counts"),
    (HEADER + CALLS + b"\7", "offset 33: unknown record tag 7"),
    (b"gmon\0\0\0\1" + bytes(12), "its byte order is not the ELF's"),
    (b"gmon\2" + bytes(15), "offset 4: gmon version 2"),
    (HEADER + SAMPLES + histogram({}, unit=b"misses"), "offset 2101: a histogram of 'misses'"),
], ids=range(8))
def test_damaged_file(sound, contents, cause):
    sound[1].write_bytes(contents)
    assert f"{sound[1]}: {cause}" in rtgprof(*sound, status=1).stderr


def test_a_mistyped_subcommand_is_named(sound):
    assert "thraeds: no such file or subcommand" in rtgprof("thraeds", *sound, status=1).stderr


def test_a_very_wide_bin_is_shared_only_among_functions_that_all_ran(tmp_path):
    wide = histogram({at(1): 300}, width=256)
    assert flat_rows(rtgprof("-b", *build(tmp_path, THREE, wide + CALLS)).stdout) == {
        "<0x1000-0x10ff: main to end>": (3, 0), "hot": (0, 4)}
    files = build(tmp_path, THREE, wide + CALLS + call(0, 2, 1))
    assert flat_rows(rtgprof("-b", *files).stdout) == {"main": (1, 0), "hot": (1, 4), "end": (1, 1)}


def test_a_saturated_arc_is_not_exact_in_json_and_prints_as_in_gprof(tmp_path):
    files = build(tmp_path, THREE, SAMPLES + call(0, 1, 0xFFFFFFFF) + call(0, 2, 1))
    assert [row["name"] for row in rtgprof_json(*files)["functions"]
            if not row["calls_exact"]] == ["hot"]
    assert flat_rows(rtgprof("-b", *files).stdout)["hot"] == (1, 0xFFFFFFFF)
