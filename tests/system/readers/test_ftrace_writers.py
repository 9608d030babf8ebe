"""ftrace text from NuttX, and the marks that programs write."""
import re

import pytest
from pytest import approx

import foreign_traces as build
import fuzz_seeds
import gmon_cases
from product import by_name, rtgprof_json
from reading import called, events, fields, running_us, warnings, write

NUTTX_TIMES = {"logger": 2000, "app": 1480, "tick": 20, "worker": 500}
A, B = ("a", 1), ("b", 2)


def test_nuttx_trace_dump(tmp_path):
    path = write(tmp_path, build.nuttx_example())
    assert running_us(path) == NUTTX_TIMES
    rows = by_name(rtgprof_json("threads", path)["threads"])
    assert [rows[name]["priority"] for name in ("worker", "app", "logger")] == [224, 100, 50]
    assert fields(events(path, kind="ready"), "thread", "peer") == [("app", "logger"),
                                                                    ("worker", "tick")]
    assert called(path)["parse"]["self_seconds"] == approx(300e-6)
    assert warnings("threads", path) == ""


def test_nuttx_before_it_printed_priorities(tmp_path):
    path = write(tmp_path, re.sub(rb" \w+_prio=\d+", b"", build.nuttx_example()))
    assert running_us(path) == NUTTX_TIMES and warnings("threads", path) == ""


def test_nuttx_clock_that_wraps_and_wake_up_that_waits(tmp_path):
    a, b = (*A, 100), (*B, 50)
    path = write(tmp_path, build.lines([
        build.nuttx_switch(900000, b, "S", a), build.nuttx_switch(900100, a, "S", b),
        build.nuttx_switch(50, b, "R", a), build.nuttx_switch(250, a, "S", b)]))
    assert running_us(path) == {"a": 300}
    assert "line 3: the clock starts again" in warnings(path)
    assert "does not log a wake-up that has to wait" in warnings(path)


def marked(*marks):
    return build.lines([build.ftrace_switch(0, B, "S", A), *(
        build.ftrace_line(us, A, "tracing_mark_write: " + text) if text else
        build.ftrace_switch(us, *((A, "R", B) if us == 200 else (B, "S", A)))
        for us, text in marks), build.ftrace_switch(1000, A, "S", B)])


def test_marks_become_nested_spans_without_the_time_switched_out(tmp_path):
    path = write(tmp_path, marked((50, "E"), (100, "B|1|frame"), (150, "B|1|draw|fast"), (200, ""),
                                  (500, ""), (550, "E|1"), (560, "E|rror"), (700, "E")))
    assert {name: (row["calls"], approx(row["self_seconds"]), approx(row["total_seconds"]))
            for name, row in called(path).items()} == {"frame": (1, 200e-6, 300e-6),
                                                       "draw|fast": (1, 100e-6, 100e-6)}
    assert fields(events(path, kind="log"), "text") == [("E|rror",)]


@pytest.mark.parametrize("text", ["#rtg:0000:seen on the console",
                                  fuzz_seeds.console_dump(b"short").decode()])
def test_trace_that_mentions_a_dump_is_still_a_trace(tmp_path, text):
    assert running_us(write(tmp_path, marked((10, text)))) == {"a": 1000}


def test_samples_beside_marks_stay_the_profile(tmp_path):
    files = gmon_cases.build(tmp_path, gmon_cases.function("main"),
                             gmon_cases.histogram({gmon_cases.at(0): 100}))
    found = rtgprof_json(*files, write(tmp_path, marked((100, "B|1|frame"), (700, "E"))))
    assert fields(found["functions"], "name", "self_seconds") == [("main", 1)]
