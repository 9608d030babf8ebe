"""Memory dumps saved as text, and TraceX's buffer under each port's clock."""
import re

import pytest
from pytest import approx

import foreign_traces as build
import fuzz_seeds
from product import rtgprof, rtgprof_json, run
from reading import events, warnings, write

DUMPS = {
    "tracex": build.tracex_example(),
    "systemview": build.systemview_example(),
    "snapshot": fuzz_seeds.snapshot({"main": 16, "work": 32, "leaf": 48}, 32).to_bytes("M"),
}


@pytest.mark.parametrize("form", ["ihex", "srec"])
@pytest.mark.parametrize("name", DUMPS)
def test_dump_as_records(tmp_path, name, form):
    raw, saved = write(tmp_path, DUMPS[name]), tmp_path / "saved"
    run("objcopy", "-Ibinary", "-O" + form, "--change-addresses=0x2000ffc0", raw, saved)
    assert events(saved) == events(raw) != []
    untidy = b"\xef\xbb\xbfMemory dump\n\n" + saved.read_bytes().replace(b"\r\n", b" \n\n")
    assert events(write(tmp_path, untidy, "untidy")) == events(raw)


def test_records_without_an_end_record(tmp_path):
    saved = write(tmp_path, fuzz_seeds.s_records(DUMPS["tracex"]), "saved")
    assert events(saved) == events(write(tmp_path, DUMPS["tracex"]))


@pytest.mark.parametrize("damage, cause", [
    (lambda rows: rows[:4] + [rows[4][:-1] + b"7"] + rows[5:], "line 6: an Intel HEX record is"),
    (lambda rows: rows[:4] + rows[5:], "leave a hole at address 0x20010010"),
    (lambda rows: rows[:5] + rows[4:], "overlap at address 0x20010010"),
    (lambda rows: rows[:4] + [rows[4][:20]], "line 6: an Intel HEX record is damaged or cut off")])
def test_damaged_records_are_refused(tmp_path, damage, cause):
    rows = damage(build.intel_hex(DUMPS["tracex"]).splitlines())
    assert cause in rtgprof(write(tmp_path, b"\n".join([b"", *rows])), status=1).stderr


@pytest.mark.parametrize("lister", [
    "xxd", "xxd -o 0x20000000", "xxd -g1", "xxd -p", "hexdump -Cv", "hexdump -v",
    r"""hexdump -v -e '"0x%08_ax: " 8/4 "%08x " "\n"'""",
    r"""hexdump -v -e '"0x%08_ax <buffer+4>:" 4/4 " 0x%08x" "\n"'""",
    r"""hexdump -v -e '"%08_ax = " 16/1 "%02X " "\n"'"""])
def test_hexdump_is_refused_with_a_command_that_converts_it(tmp_path, lister):
    data = DUMPS["tracex"]
    run("sh", "-c", f"{lister} {write(tmp_path, data)} >'a listing'", cwd=tmp_path)
    refusal = rtgprof("threads", "a listing", status=1, cwd=tmp_path).stderr
    run("sh", "-c", re.search("`(.*)`", refusal)[1], cwd=tmp_path)
    assert (tmp_path / "dump.bin").read_bytes() == data


def test_hexdump_without_its_repeated_lines(tmp_path):
    listing = run("hexdump", "-C", write(tmp_path, build.tracex_example(spare=4))).stdout
    assert "again with -v" in rtgprof(write(tmp_path, listing.encode()), status=1).stderr


def tracex_span(folder, times, *flags, **timer):
    path = write(folder, build.tracex([(time, 0x100, 4096) for time in times], **timer))
    return rtgprof_json("threads", path, *flags)["span_seconds"], warnings("timeline", path, *flags)


@pytest.mark.parametrize("flags", [(), ("--clock-hz", "1e9")])
def test_tracex_from_the_linux_port_wraps_each_second(tmp_path, flags):
    times = range(0, 3 * 10**9 + 1, 10**7)
    assert tracex_span(tmp_path, times, *flags, mask=2**32 - 1, period=10**9) == (approx(3), "")


def test_tracex_cycle_counter_keeps_a_long_silence(tmp_path):
    times = [*range(100, 200), *range(2**32 + 60, 2**32 + 101)]
    span, _ = tracex_span(tmp_path, times, "--clock-hz", "1e8", mask=2**32 - 1, period=2**32)
    assert span == approx(2**32 / 1e8)


def test_tracex_timer_that_reloads_below_its_mask(tmp_path):
    span, said = tracex_span(tmp_path, range(0, 10**6 + 1, 100), "--clock-hz", "1e6", down=True,
                             mask=2**24 - 1, period=168000)
    assert span == approx(1, rel=1e-3) and "seems to wrap near" in said


def test_tracex_stamps_that_only_count_events(tmp_path):
    assert "only count the events" in tracex_span(tmp_path, range(40))[1]


def test_tracex_core_whose_stamp_lags(tmp_path):
    path = write(tmp_path, build.tracex([(100, 0x100, 4096), (200, 0x100, 4096),
                                         (198, 0x200, 2**24 + 4096), (300, 0x100, 4096)]))
    assert rtgprof_json("threads", path, "--clock-hz", "1e6")["span_seconds"] == approx(200e-6)
    assert warnings("timeline", path, "--clock-hz", "1e6") == ""
