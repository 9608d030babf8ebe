"""SystemView recordings as each encoder, kernel port and debugger writes them."""
import pytest
from pytest import approx

import foreign_traces as build
from foreign_traces import counted, leb
from product import SAMPLES, by_name, needs_samples, rtgprof_json
from reading import events, fields, running_us, warnings, write

ENTER, EXIT, RUN, STOP_TASK, READY, BLOCK, CREATE, INFO, STOP = 2, 3, 4, 5, 6, 7, 8, 9, 11
DESCRIPTION, IDLE, TO_SCHEDULER, PRINT = 14, 17, 18, 26
A, B = leb(0x40), leb(0x80)


def recording(description, *packets, priorities=(2, 1)):
    return build.systemview_stream([
        (0, DESCRIPTION, counted(description)), (0, INFO, A + leb(priorities[0]) + counted("a")),
        (0, INFO, B + leb(priorities[1]) + counted("b")), *packets])


def report(folder, data):
    found = rtgprof_json("threads", write(folder, data))
    return by_name(found["threads"]), found


def waits_us(row):
    return [approx(row[key] * 1e6) for key in ("preempted_seconds", "blocked_seconds")]


@pytest.mark.parametrize("order, size", [("little", 255), ("little", 256), ("little", 300),
                                         ("big", 5), ("big", 256), ("big", 300), ("big", 513)])
def test_long_strings_in_either_byte_order(tmp_path, order, size):
    def long(text):
        return b"\xff" + len(text).to_bytes(2, order) + text.encode()

    name = "i" * max(size - len("I#15="), 1)
    path = write(tmp_path, build.systemview_stream([
        (0, DESCRIPTION, long("I#15=" + name)), (0, RUN, A),
        (5, PRINT, long("x" * size) + bytes(2)),
        *[packet for at in range(10, 9000, 10) for packet in [(at, ENTER, leb(15)),
                                                              (at + 1, EXIT, b"")]]]))
    assert running_us(path)[name] == 899
    assert fields(events(path, kind="log"), "text") == [("x" * size,)]


@pytest.mark.parametrize("system, more_urgent", [
    ("FreeRTOS", "a"), ("embOS", "a"), ("NuttX", "a"), ("Zephyr", "b"), ("ThreadX", "b"),
    ("uCOS-III", "b"), ("Micrium OS Kernel", "b"), ("RT-Thread", "b")])
def test_each_kernels_order_of_priority(tmp_path, system, more_urgent):
    rows, _ = report(tmp_path, recording("O=" + system, (0, RUN, A), (9, STOP, b"")))
    assert max("ab", key=lambda name: rows[name]["priority"]) == more_urgent


@pytest.mark.parametrize("description, deletion", [
    ("O=FreeRTOS", (34, A)), ("O=FreeRTOS", (195, A)), ("D=esp32,O=FreeRTOS", (33, A)),
    ("O=Zephyr", (100, leb(0x20000100))), ("O=ThreadX", (BLOCK, A + leb(2))), ("O=embOS", (29, A))])
def test_deleted_task_is_gone(tmp_path, description, deletion):
    rows, found = report(tmp_path, recording(
        description, (0, RUN, A), (100, *deletion), (100, RUN, B), (300, BLOCK, B + leb(4)),
        (300, IDLE, b""), (9000, STOP, b"")))
    assert waits_us(rows["a"]) == [0, 0] and found["warnings"] == []
    assert rows["a"]["recorded"]["absent_seconds"] == approx(8900e-6)


def test_espressifs_delay_is_no_deletion(tmp_path):
    rows, _ = report(tmp_path, recording("D=esp32,O=FreeRTOS", (0, RUN, A), (100, 34, A),
                                         (100, IDLE, b""), (900, STOP, b"")))
    assert waits_us(rows["a"]) == [0, 800]


@needs_samples
def test_real_tasks_that_delete_themselves():
    found = rtgprof_json("threads", SAMPLES / "systemview/freertos-task-delete.SVdat")
    assert all(0 < row["preempted_seconds"] < 0.136 for row in found["threads"]
               if row["name"].startswith(("LED", "Button")))
    assert found["warnings"] == []


def test_new_task_in_a_deleted_ones_memory_and_the_hidden_idle_task(tmp_path):
    hidden = leb(0x99)
    rows, found = report(tmp_path, recording(
        "O=FreeRTOS", (0, CREATE, hidden), (0, READY, hidden), (0, RUN, A), (100, 34, A),
        (100, IDLE, b""), (500, CREATE, A), (500, INFO, A + leb(1) + counted("c")), (500, READY, A),
        (500, RUN, A), (800, STOP, b"")))
    assert running_us(tmp_path / "trace") == {"a": 100, "idle": 400, "c": 300}
    assert rows.keys() == {"a", "b", "c", "idle"} and found["warnings"] == []


def test_zephyr_stops_a_task_at_each_switch_and_logs_no_sleep(tmp_path):
    rows, _ = report(tmp_path, recording(
        "O=Zephyr", (0, RUN, B), (100, STOP_TASK, b""), (102, RUN, A), (500, READY, B),
        (500, STOP_TASK, b""), (502, RUN, B), (600, BLOCK, B + leb(24)), (600, RUN, A),
        (600, STOP, b"")))
    assert "idle" not in rows
    assert (waits_us(rows["a"]), waits_us(rows["b"])) == ([98, 0], [2, 398])


def test_nuttx_stops_a_task_for_each_interrupt_and_logs_no_waits(tmp_path):
    rows, _ = report(tmp_path, recording(
        "O=NuttX", (0, RUN, B), (100, STOP_TASK, b""), (100, ENTER, leb(15)), (110, EXIT, b""),
        (110, RUN, A), (200, STOP_TASK, b""), (200, RUN, B), (300, STOP_TASK, b""),
        (300, IDLE, b""), (1000, STOP, b"")))
    assert (waits_us(rows["a"]), waits_us(rows["b"])) == ([0, 800], [100, 700])


def test_rt_thread_logs_a_block_at_every_switch(tmp_path):
    rows, found = report(tmp_path, recording(
        "O=RT-Thread", (0, RUN, A), (90, ENTER, leb(15)), (95, READY, B), (96, BLOCK, A + leb(0)),
        (96, ENTER, leb(15)), (100, TO_SCHEDULER, b""), (100, RUN, B), (300, BLOCK, B + leb(0)),
        (300, RUN, A), (400, READY, B), (400, STOP, b"")))
    assert waits_us(rows["a"]) == [210, 0] and found["warnings"] == []


def test_threadx_says_what_a_thread_waits_for(tmp_path):
    _, found = report(tmp_path, recording("O=ThreadX", (0, RUN, A), (10, BLOCK, A + leb(13)),
                                          (10, IDLE, b""), (50, STOP, b"")))
    assert fields(found["waits"], "thread", "reason") == [("a", "mutex")]


def test_pyocds_cores_have_their_own_clocks_and_tasks(tmp_path):
    cores = [build.systemview_stream([(0, INFO, A + leb(1) + counted(name)), (0, RUN, A),
                                      (ticks, STOP, b"")], hz)
             for name, ticks, hz in [("left", 10000, 10**6), ("right", 16000, 4 * 10**6)]]
    header = build.lines([";", "; RecordTime   01 Jan 2026 10:00:00", "; Author       pyOCD",
                          "; Offset Core0 0", f"; Offset Core1 {len(cores[0])}", ";"])
    path = write(tmp_path, header + b"".join(cores))
    assert running_us(path) == {"left": 10000, "right": 4000}
    assert warnings("timeline", path) == ""


def in_order(stream, size):
    """What is left of the stream, from its oldest start."""
    return stream[stream.index(bytes(10) + b"\n", len(stream) - size):]


def post_mortem(ticks, **options):
    return b"".join(build.systemview_packets(build.systemview_post_mortem(ticks, **options)))


@pytest.mark.parametrize("size, time_packet", [(1500, 13), (4096, 12), (2600, None)])
def test_wrapped_ring_is_put_in_order(tmp_path, size, time_packet):
    exact = 0
    for ticks in range(400, 520, 7):
        stream = post_mortem(ticks, time_packet=time_packet)
        right = events(write(tmp_path, in_order(stream, size)))
        found = events(write(tmp_path, build.ring_of(stream, size)))
        assert found[:len(right)] == right[:len(found)]
        exact += found == right
    assert exact >= 14 and "That end is inferred" in warnings(tmp_path / "trace")


@pytest.mark.parametrize("cut", [3, 10, 11, 20, 70, 100])
def test_stopped_recording_is_read_wherever_the_ring_ends(tmp_path, cut):
    stream = build.systemview_example()
    path = write(tmp_path, stream[cut:] + stream[:cut])
    assert events(path) == events(write(tmp_path, stream, "whole"))


def test_ring_in_a_dump_of_ram_ends_at_its_write_offset(tmp_path):
    for ticks in range(400, 460, 7):
        stream = post_mortem(ticks)
        path = write(tmp_path, build.ram_with_ring(stream, 2048))
        assert events(path) == events(write(tmp_path, in_order(stream, 2048), "right"))
        assert warnings(path) == ""


def test_stream_across_a_reset_is_no_ring(tmp_path):
    before = post_mortem(300)
    path = write(tmp_path, in_order(before, 3000) + post_mortem(100))
    assert warnings(path) == "" and len(events(path, kind="irq-enter")) > 150
