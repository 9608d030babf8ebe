"""Profiles from traced calls."""
from planting import System, us
from product import by_name
from snapshot_writer import Event


def costs(system, *words):
    return {row["name"]: (row["calls"], us(row["self_seconds"]), us(row["total_seconds"]))
            for row in system.json(*words)["functions"] if row["total_seconds"]}


def warnings(system, *words):
    return "\n".join(system.json(*words)["warnings"])


def running_core(system):
    core = system.core()
    core.wake(system.control)
    return core


def test_each_caller_is_charged_what_its_calls_took(system):
    core = running_core(system)
    for caller, duration in ("cheap", 10), ("costly", 990):
        core.enter(caller)
        core.call("copy", duration, caller)
        core.leave(caller)
    found = costs(system)
    assert (found["cheap"], found["costly"]) == ((1, 0, 10), (1, 0, 990))
    assert found["copy"] == (2, 1000, 1000)


def test_time_off_the_cpu_is_charged_only_as_elapsed(system):
    core = running_core(system)
    core.enter("parse")
    core.work(100)
    core.wake(system.radio)
    core.call("compress", 400)
    core.block()
    core.switch(system.control)
    core.interrupt(21, 30)
    core.leave("parse")
    assert costs(system)["parse"] == (1, 100, 100)
    assert costs(system, "--elapsed")["parse"] == (1, 530, 530)
    assert "parse" not in costs(system, "--thread", "radio")


def test_the_hooks_cost_is_taken_out(system):
    system.snapshot.hook_pair_cost = 2 * 256
    core = running_core(system)
    core.enter("parse")
    for _ in range(10):
        core.work(1)
        core.call("copy", 20 + 1, "parse")
    core.work(50 + 1)
    core.leave("parse")
    found = costs(system)
    assert (found["copy"], found["parse"]) == ((10, 200, 200), (1, 50, 250))


def test_recursion_is_not_counted_twice(system):
    core = running_core(system)
    for depth in range(3):
        core.enter("parse", "parse" if depth else "main", 0x10 + depth)
        core.work(10)
    for _ in range(3):
        core.leave("parse")
    assert costs(system)["parse"][1:] == (30, 30)


def test_frames_open_at_either_end_are_timed_and_reported(system):
    core = running_core(system)
    core.work(40)
    core.call("copy", 5, "parse")
    core.leave("parse")
    core.enter("compress")
    core.work(70)
    core.switch(system.control)
    found = costs(system)
    assert (found["parse"], found["compress"]) == ((0, 40, 45), (1, 70, 70))
    assert "1 began earlier and are not counted as calls, 1 had not returned" in warnings(system)


def test_a_window_cuts_calls(system):
    core = running_core(system)
    core.call("parse", 100)
    core.call("copy", 100)
    found = costs(system, "--from", "70us", "--to", "110us")
    assert (found["parse"], found["copy"]) == ((0, 30, 30), (1, 10, 10))


def test_longjmp_ends_the_frames_that_it_skips(system):
    core = running_core(system)
    core.enter("control_step")
    core.enter("parse", "control_step")
    core.enter("copy", "parse")
    core.work(10)
    core.enter("write_log", "control_step", 0x30)
    core.work(500)
    core.leave("write_log")
    core.leave("control_step")
    found = costs(system)
    assert (found["parse"], found["control_step"]) == ((1, 0, 10), (1, 0, 510))
    assert "longjmp or an exception: 2" in warnings(system)


def test_an_exception_that_skips_exits_ends_at_the_catchers_return(system):
    core = running_core(system)
    core.enter("control_step")
    core.enter("parse", "control_step")
    core.work(10)
    core.leave("control_step")
    core.call("copy", 7)
    found = costs(system)
    assert (found["control_step"], found["copy"]) == ((1, 0, 10), (1, 7, 7))


def test_no_call_is_timed_across_a_gap(system):
    core = running_core(system)
    core.enter("parse")
    core.work(10)
    core.lose(9000)
    core.switch(system.control)
    core.work(5)
    core.leave("parse")
    assert costs(system)["parse"] == (1, 15, 15)


def test_one_handler_on_two_cores_keeps_two_stacks(system):
    for cpu, start in (0, 0), (1, 50):
        core = system.core(cpu)
        core.until(start)
        core.add(Event.INTERRUPT_ENTER, 21)
        core.call("uart_isr", 100)
        core.add(Event.INTERRUPT_EXIT)
    assert costs(system)["uart_isr"] == (2, 200, 200)


def test_a_threads_own_stream_is_joined_with_the_kernels_switches(planted_elf, tmp_path):
    system = System(planted_elf, tmp_path, flags=0)
    system.own_stream(system.control).call("parse", 1000)
    assert "no context switches were recorded" in warnings(system)
    first, second = system.core(0), system.core(1)
    first.switch(system.control)
    first.until(300)
    first.switch(system.radio)
    second.until(800)
    second.switch(system.control)
    assert us(by_name(system.json()["functions"])["parse"]["self_seconds"]) == 500


def test_calls_in_a_window_where_a_thread_lost_events_are_not_exact(system):
    losing, whole = (system.own_stream(thread) for thread in (system.control, system.logger))
    for time in range(0, 1000, 100):
        if time == 500:
            losing.stream.lose(20)
        for thread, function in (losing, "parse"), (whole, "copy"):
            thread.until(time)
            thread.call(function, 50)

    def counts(name, *words):
        row = by_name(system.json("--from=90us", *words)["functions"])[name]
        return row["calls"], row["calls_exact"]

    assert counts("parse", "--to=390us") == (3, True)
    assert counts("parse", "--to=690us") == (6, False)
    assert counts("copy", "--to=690us", "--thread=logger") == (6, True)
