"""Each kernel trace reader, on files built with known contents."""
import re

import pytest

import foreign_traces as build
from product import by_name, rtgprof, rtgprof_json
from reading import events, fields, running_us, warnings, write

both_forms = pytest.mark.parametrize("form", [build.QnxTrace.kev, build.QnxTrace.text])
QNX_TIMES = {"client/1": 180, "irq 27": 20, "worker one": 300, "idle_cpu_0": 500}


@both_forms
@pytest.mark.parametrize("release, big_endian", [("6.5.0", True), ("7.1.0", False),
                                                 ("8.0.0", False)])
def test_qnx_threads_messages_and_user_events(tmp_path, form, release, big_endian):
    path = write(tmp_path, form(build.qnx_example(release, big_endian)))
    assert running_us(path) == QNX_TIMES
    report = rtgprof_json("threads", path)
    assert report["warnings"] == []
    assert fields([by_name(report["threads"])["worker one"]], "id", "process", "priority") == [
        ("30:2", "server", 21)]
    assert by_name(report["threads"])["idle_cpu_0"]["kind"] == "idle"
    said = [event for event in events(path) if event["kind"] in ("log", "send", "receive", "reply")]
    assert fields(said, "kind", "thread", "text", "object", "peer") == [
        ("log", "client/1", "event 7: frame begins", None, None),
        ("log", "client/1", "event 8: 0x00000001 0x00000002", None, None),
        ("send", "client/1", None, "message to server 30", None),
        ("receive", "worker one", None, "message to server 30", None),
        ("reply", "worker one", None, None, "client/1")]


@both_forms
def test_qnx_cpus_are_merged_by_time_and_not_file_order(tmp_path, form):
    trace = build.QnxTrace("8.0.0", cpus=2)
    for cpu in 0, 1:
        trace.buffer(2**32 - 100, 1, cpu)
        trace.time(2**32 - 100, cpu)
        trace.state(2**32 - 100, "RUNNING", 9, 1 + cpu, cpu)
        trace.time(2**32, cpu)
        trace.state(2**32 + 100 * cpu, "RUNNING", 9, 3 + cpu, cpu)
    path = write(tmp_path, form(trace))
    assert running_us(path) == {"9:1": 100, "9:2": 200, "9:3": 100}
    assert str(path) not in warnings(path)


@both_forms
def test_qnx_lost_buffer_is_a_gap(tmp_path, form):
    trace = build.QnxTrace()
    trace.buffer(0, 5)
    trace.state(0, "RUNNING", 9, 1)
    trace.words(100, 1, 0, 0)
    trace.buffer(700, 8)
    trace.state(800, "RUNNING", 9, 2)
    trace.words(850, 1, 0, 0)
    path = write(tmp_path, form(trace))
    assert running_us(path) == {"9:1": 100, "9:2": 50}
    assert "buffers were lost (2)" in warnings(path)
    assert rtgprof_json(path)["lost"]["events"] == 1400


@both_forms
@pytest.mark.parametrize("announced", [False, True])
def test_qnx_clock_without_an_opening_time_event(tmp_path, form, announced):
    trace = build.QnxTrace("6.6.0")
    trace.state(7 * 2**32 - 40, "RUNNING", 9, 1)
    if announced:
        trace.time(7 * 2**32)
    trace.state(7 * 2**32 + 60, "RUNNING", 9, 2)
    path = write(tmp_path, form(trace))
    assert running_us(path) == {"9:1": 100}
    assert ("wrapped with no TIME event" in warnings(path)) != announced


def test_kev_slots_of_two_events_may_be_mixed_and_orphans_are_counted(tmp_path):
    trace = build.QnxTrace()
    trace.state(0, "RUNNING", 9, 1)
    trace.log(1, 3, "a long text in slots")
    trace.log(2, 3, "another, in between")
    trace.log(3, 3, "this loses its start")
    trace.slots = [trace.slots[at] for at in (0, 1, 4, 2, 5, 6, 3, 8, 9)]
    path = write(tmp_path, trace.kev())
    assert fields(events(path, kind="log"), "text") == [
        ("event 3: a long text in slots",), ("event 3: another, in between",)]
    assert "lacks its start or end (1 such" in warnings(path)


def test_traceprinter_8_mutex_holder_delivery_and_text_in_words(tmp_path):
    trace = build.QnxTrace("8.0.0")
    trace.state(0, "RUNNING", 0xa9015, 4)
    trace.lines += ["t:0x1 CPU:00 INTERRUPT       :INT_DELIVER       intr_id:0xe(14)",
                    "t:0x2 CPU:00 USREVENT        :EVENT:5, d0:0x6c6c6568 d1:0x0000006f",
                    "t:0x3 CPU:00 KER_CALL        :SYNC_MUTEX_LOCK/80",
                    "   sync_p:0x0000000000427ca8", "   count:-2147483648", "owner:-1877671934"]
    trace.state(4, "MUTEX", 0xa9015, 4)
    listed = events(write(tmp_path, trace.text()))
    assert fields(listed[1:], "kind", "thread", "text", "object", "peer") == [
        ("irq-enter", "irq 14", None, None, None), ("irq-exit", "irq 14", None, None, None),
        ("log", "692245:4", "event 5: hello", None, None),
        ("block", "692245:4", None, "0x427ca8", "692245:2")]


def test_ftrace_threads_interrupts_wakeups_and_markers(tmp_path):
    path = write(tmp_path, build.ftrace_example())
    assert running_us(path) == {"a b:[1]-c": 270, "eth0": 20, "softirq NET_RX": 10,
                                "worker": 200, "idle": 500}
    assert fields(events(path, kind="ready"), "thread", "peer") == [("worker", "eth0")]
    assert fields(events(path, kind="log"), "thread", "text") == [("a b:[1]-c", "frame begins")]
    assert warnings(path) == ""


@pytest.mark.parametrize("text", [
    build.TRACE_CMD_EXAMPLE,
    re.sub(r"-(\d+ +\[)", r" \1", build.TRACE_CMD_EXAMPLE).replace(" sched_", " sched:sched_"),
], ids=["trace-cmd", "perf"])
def test_ftrace_as_other_tools_print_it(tmp_path, text):
    path = write(tmp_path, text.encode())
    assert running_us(path) == {"kworker/0:1": 1.5, "my app": 2.5}
    assert by_name(rtgprof_json("threads", path)["threads"])["kworker/0:1"]["priority"] == 50
    assert fields(events(path, kind="log"), "text") == [("go",)]
    assert fields(events(path, kind="ready"), "thread", "peer") == [("my app", "kworker/0:1")]
    assert warnings(path) == ""


@pytest.mark.parametrize("line, lost, cause", [("CPU:0 [LOST 12 EVENTS]", 12, "lost events"),
                                               ("CPU:0 [7 EVENTS DROPPED]", 7, "lost events"),
                                               ("", 1, "line 4: a switch is missing")])
def test_ftrace_time_across_a_loss_belongs_to_nobody(tmp_path, line, lost, cause):
    a, b, c = ("a", 1), ("b", 2), ("c", 3)
    path = write(tmp_path, build.lines([
        build.ftrace_switch(0, c, "S", a), build.ftrace_switch(10, a, "S", b), line,
        build.ftrace_switch(500, c, "S", a), build.ftrace_switch(520, a, "S", b)]))
    assert running_us(path) == {"a": 30}
    assert rtgprof_json(path)["lost"]["events"] == lost
    assert cause in warnings(path)


def test_ftrace_inside_a_systrace_page(tmp_path):
    page = b"<html>\n" + b"var a = b[1];\n" * 9000 + build.ftrace_example() + b"</script>\n</html>"
    assert events(write(tmp_path, page)) == events(write(tmp_path, build.ftrace_example(), "bare"))
    assert warnings(tmp_path / "trace") == ""


def test_ftrace_process_needs_thread_groups(tmp_path):
    assert warnings(write(tmp_path, build.ftrace_example()), "--process", "a b:[1]-c") == ""
    path = write(tmp_path, re.sub(rb"\( +\d+\)", b"(-----)", build.ftrace_example()))
    assert "record-tgid" in warnings(path, "--process", "worker")
    assert "nothing is named 'x'" in rtgprof(path, "--process", "x", status=1).stderr


def test_ftrace_with_a_counter_clock_takes_clock_hz(tmp_path):
    path = write(tmp_path, build.ftrace_example().replace(b"100.", b"100"))
    assert running_us(path, "--clock-hz", "2e6")["worker"] == 100
    assert "--clock-hz" in warnings(path)


def test_ftrace_without_scheduling_says_what_to_enable(tmp_path):
    path = write(tmp_path, b"# tracer: function_graph\n 0)   0.5 us |  kfree();\n")
    assert "enable sched:sched_switch" in rtgprof(path, status=1).stderr


@pytest.mark.parametrize("container", [build.svdat, bytes])
def test_systemview_tasks_interrupts_and_messages(tmp_path, container):
    path = write(tmp_path, container(build.systemview_example()))
    assert running_us(path) == {"control": 270, "SysTick": 20, "irq 40": 10, "logger": 200,
                                "idle": 500}
    assert running_us(path, key="id")["0x20000100"] == 270
    assert fields(events(path, kind="log"), "text") == [("speed -5 of 9%",), ("filter start",)]
    assert fields(events(path, kind="ready"), "thread", "peer") == [("logger", "SysTick")]
    assert warnings(path) == ""


def test_systemview_memory_dump_that_begins_inside_a_packet(tmp_path):
    path = write(tmp_path, b"\x78\x03" + bytes(10) + b"\n\x02\x0f" + build.systemview_example())
    assert running_us(path)["logger"] == 200
    assert "offset 15: the recording starts here" in warnings(path)


def test_a_clock_that_never_ran_is_pointed_out(tmp_path):
    stream = build.systemview_stream([(0, 4, build.leb(n % 2)) for n in range(40)])
    assert "start the target's timestamp counter" in warnings(write(tmp_path, stream))


def test_systemview_cores_overflow_and_unlogged_blocking(tmp_path):
    one, two, three = build.leb(1), build.leb(2), build.leb(3)
    first = build.systemview_stream([(0, 4, one), (10, 4, two), (60, 6, one), (70, 4, one)])
    second = build.systemview_stream([(0, 4, three), (20, 99, b""), (80, 1, build.leb(6)),
                                      (90, 4, three), (100, 11, b"")])
    path = write(tmp_path, build.svdat(first, second))
    assert running_us(path) == {"0x20000004": 40, "0x20000008": 60, "0x2000000c": 30}
    woken = by_name(rtgprof_json("threads", path)["threads"])["0x20000004"]
    assert woken["recorded"]["blocked_seconds"] == pytest.approx(50e-6)
    assert rtgprof_json(path)["lost"]["events"] == 6


@pytest.mark.parametrize("options", [{}, {"big_endian": True}, {"down": True}, {"oldest": 4},
                                     {"spare": 5, "oldest": 3}])
def test_tracex_infers_switches(tmp_path, options):
    words = write(tmp_path, build.tracex_example(**options)), "--clock-hz", "1e6"
    assert running_us(*words) == {"control": 280, "irq 15": 20, "logger": 200, "idle": 500}
    of_bus = [event for event in events(*words) if event.get("object") == "bus"]
    assert fields(of_bus, "kind", "thread", "peer") == [
        ("block", "control", "logger"), ("give", "logger", None), ("take", "control", None)]
    assert warnings(*words) == ""


def test_tracex_without_a_rate_says_so(tmp_path):
    path = write(tmp_path, build.tracex_example())
    assert "give --clock-hz" in warnings(path)
    assert running_us(path, "--clock-hz", "500000")["logger"] == 400


def test_tracex_idle_between_interrupts_and_on_a_second_core(tmp_path):
    handler, second = 0xffffffff, 1 << 24
    path = write(tmp_path, build.tracex([
        (0, 0x100, 2, 0x100, 4), (0, 0x200, second + 103), (100, handler, 3, 0, 1),
        (110, handler, 4, 0, 1), (200, handler, 3, 0, 1), (210, handler, 4, 0, 1)]))
    assert running_us(path) == {"idle": 190, "irq 1": 20, "logger": 210}


def test_tracex_handler_that_logs_no_entry_takes_no_time(tmp_path):
    path = write(tmp_path, build.tracex([(0, 0x100, 4096), (100, 0xffffffff, 1, 0x200, 6, 0, 0),
                                         (900, 0x100, 4096)]))
    assert running_us(path) == {"control": 900}
    assert fields(events(path, kind="ready"), "thread", "peer") == [("logger", "interrupt")]
