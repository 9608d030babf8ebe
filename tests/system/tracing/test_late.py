"""`rtgprof late` on planted causes."""
import re

import pytest
from pytest import approx

from planting import ADDRESS, BUS, FLASH, QUEUE, Script, System, us
from product import SAMPLES, needs_samples, rtgprof, rtgprof_json
from snapshot_writer import INTERRUPT, Event, Wait


def release(system, core):
    core.wake(system.control)
    core.begin(system.job)
    core.work(200, "control_step")


def finish(system, core):
    core.end(system.job)
    core.block()
    core.switch(system.idle)
    core.work(500)


def on_time(system, core, runs=3):
    for _ in range(runs):
        release(system, core)
        finish(system, core)


def inversion(system, core):
    core.wake(system.logger)
    core.take(BUS)
    core.work(50)
    release(system, core)
    core.wait_for(BUS, system.logger)
    core.switch(system.logger)
    core.work(100, "write_log")
    core.wake(system.telemetry)
    core.work(1200, "compress")
    core.block()
    core.switch(system.logger)
    core.work(100, "write_log")
    core.give(BUS)
    core.wake(system.control)
    core.take(BUS)
    core.give(BUS)


def storm(system, core):
    release(system, core)
    for _ in range(12):
        core.interrupt(21, 100, "uart_isr")
        core.work(1)


def slow_path(system, core):
    release(system, core)
    core.work(1200, "slow_path")


def preemption(system, core):
    release(system, core)
    core.wake(system.radio)
    core.work(1200, "compress")
    core.block()
    core.switch(system.control)


def plant(system, cause):
    core = system.core()
    on_time(system, core)
    cause(system, core)
    finish(system, core)
    on_time(system, core)
    return core


def only_job(system, *words):
    job, = system.json("late", *words)["jobs"]
    for run in filter(None, (job["worst"], job["overdue"], job["worst_recorded"])):
        assert sum(part["seconds"] for part in run["parts"]) == approx(run["response_seconds"])
    return job


def parts(run, *more):
    keys = ("kind", "thread", "function", *more)
    return {tuple(part[key] for key in keys): us(part["seconds"]) for part in run["parts"]}


def prose(system, *words):
    return " ".join(system.text("late", *words).stdout.split())


@pytest.mark.parametrize("cause, kind, part", [
    (inversion, "priority_inversion", ("blocked", "telemetry", "compress")),
    (storm, "interrupts", ("interrupt", "IRQ 21", "uart_isr")),
    (slow_path, "own_code", ("running", "control", "slow_path")),
    (preemption, "preemption", ("preempted", "radio", "compress")),
])
def test_each_cause_is_named_and_sized(system, cause, kind, part):
    plant(system, cause)
    job = only_job(system)
    assert (job["name"], job["runs"], job["missed"]) == ("loop", 7, 1)
    blamed = job["worst"]["cause"]
    assert (blamed["kind"], blamed["thread"], blamed["function"]) == (kind, *part[1:])
    assert parts(job["worst"])[part] == 1200
    grown = job["growth"]["functions"][0]
    assert (grown["kind"], grown["thread"], grown["function"]) == part
    assert (us(grown["late_seconds"]), grown["on_time_seconds"]) == (1200, 0)
    assert "control_step" not in [row["function"] for row in job["growth"]["functions"]]
    assert ("inversion" in prose(system).lower()) == (cause is inversion)


def test_an_inversion_is_told_in_full(system):
    plant(system, inversion)
    assert ("Priority inversion: control (priority 3) spent 1.400 ms blocked on mutex bus, held by "
            "logger (priority 1). Meanwhile the less urgent telemetry (priority 2) kept logger off "
            "the CPU for 1.200 ms, in compress.") in prose(system)
    assert parts(only_job(system)["worst"], "object", "holder", "inversion", "samples") == {
        ("blocked", "telemetry", "compress", "bus", "logger", True, 12): 1200,
        ("blocked", "logger", "write_log", "bus", "logger", False, 2): 200,
        ("running", "control", "control_step", None, None, False, 2): 200}


def test_without_the_elf_threads_are_named_and_functions_are_not(system):
    plant(system, inversion)
    system.path.write_bytes(system.snapshot.to_bytes())
    worst = rtgprof_json("late", system.path)["jobs"][0]["worst"]
    assert parts(worst)["blocked", "telemetry", None] == 1200
    assert "give the ELF" in rtgprof("late", system.path).stdout


def test_a_more_urgent_thread_in_the_middle_is_no_inversion(system):
    system.snapshot.threads[system.telemetry].priority = 9
    plant(system, inversion)
    assert only_job(system)["worst"]["cause"]["kind"] == "lock"
    assert "inversion" not in prose(system).lower()


def test_an_inversion_is_found_when_the_holder_was_preempted_before_the_events(system):
    core = system.core()
    core.switch(system.telemetry)
    release(system, core)
    core.wait_for(BUS, system.logger)
    core.switch(system.telemetry)
    core.work(1200, "compress")
    core.block()
    core.switch(system.logger)
    core.give(BUS)
    core.wake(system.control)
    finish(system, core)
    cause = only_job(system)["worst"]["cause"]
    assert (cause["kind"], us(cause["seconds"])) == ("priority_inversion", 1200)


def test_a_chain_of_locks_is_followed(system):
    def chain(system, core):
        core.wake(system.logger)
        core.take(FLASH)
        core.wake(system.telemetry)
        core.take(BUS)
        core.wait_for(FLASH, 0, "compress")
        core.switch(system.logger)
        release(system, core)
        core.wait_for(BUS, 0)
        core.switch(system.logger)
        core.work(900, "write_log")
        core.give(FLASH)
        core.wake(system.telemetry)
        core.work(100, "compress")
        core.give(BUS)
        core.wake(system.control)
    plant(system, chain)
    assert parts(only_job(system)["worst"], "holder", "chained") == {
        ("blocked", "logger", "write_log", "telemetry", True): 900,
        ("blocked", "telemetry", "compress", "telemetry", False): 100,
        ("running", "control", "control_step", None, False): 200}


def test_a_wait_for_a_message_follows_the_sender(system):
    def starved(system, core):
        core.wake(system.logger)
        release(system, core)
        core.block(Wait.RECEIVE, QUEUE)
        core.switch(system.logger)
        core.work(1000, "write_log")
        core.wake(system.control)
    plant(system, starved)
    assert "blocked receiving from readings, waiting for logger" in prose(system)
    assert only_job(system)["worst"]["cause"]["function"] == "write_log"


def test_the_cause_is_what_grew_and_not_what_is_longest(system):
    core = system.core()
    for delay in 0, 0, 300, 0:
        release(system, core)
        core.work(600, "control_step")
        core.interrupt(21, delay, "uart_isr")
        finish(system, core)
    assert only_job(system)["worst"]["cause"]["kind"] == "interrupts"


def test_traced_calls_make_functions_exact(system):
    core = system.core()
    for slow in 0, 977, 0:
        core.wake(system.control)
        core.begin(system.job)
        core.enter("control_step")
        core.work(130, "control_step")
        core.call("slow_path", slow, "control_step")
        core.leave("control_step")
        finish(system, core)
    assert parts(only_job(system)["worst"], "basis") == {
        ("running", "control", "slow_path", "exact"): 977,
        ("running", "control", "control_step", "exact"): 130}
    assert parts(only_job(system, "--sampled")["worst"], "basis", "samples") == {
        ("running", "control", "control_step", "sampled", 1): 1107}


def test_a_part_without_samples_is_only_guessed_at(system):
    system.snapshot.sample(ADDRESS["compress"], 50, system.radio)
    core = system.core()
    release(system, core)
    core.wake(system.radio)
    core.work(1200)
    core.block()
    core.switch(system.control)
    finish(system, core)
    part = only_job(system)["worst"]["parts"][0]
    assert (part["function"], part["likely_function"]) == (None, "compress")
    assert "probably in compress" in prose(system)


def test_samples_reveal_a_handler_without_hooks(system):
    def unhooked(system, core):
        release(system, core)
        for _ in range(12):
            core.work(50)
            core.add(Event.SAMPLE, 21 + 1, ADDRESS["uart_isr"])
            core.work(50)
    plant(system, unhooked)
    worst = only_job(system)["worst"]
    assert parts(worst, "basis")["interrupt", "IRQ 21", "uart_isr", "estimated"] == 1200
    assert worst["cause"]["kind"] == "interrupts"


def test_one_sample_in_a_context_switch_takes_no_exact_time(system):
    def unlucky(system, core):
        core.add(Event.SAMPLE, 14 + 1, ADDRESS["main"])
        slow_path(system, core)
        core.add(Event.SAMPLE, 14 + 1, ADDRESS["main"])
        core.work(1)
    plant(system, unlucky)
    assert {part["kind"] for part in only_job(system)["worst"]["parts"]} == {"running"}


def test_the_kept_miss_does_not_skew_the_percentiles(system):
    system.snapshot.jobs[system.job].responses += [(0, 200)] * 500
    core = plant(system, slow_path)
    on_time(system, core, 4)
    job = only_job(system)
    assert (us(job["p90_seconds"]), job["p99_seconds"]) == (200, None)


def test_the_holder_is_followed_on_another_core(system):
    first, second = system.core(0), system.core(1)
    second.wake(system.logger)
    second.take(BUS)
    release(system, first)
    first.wait_for(BUS, system.logger)
    first.wake(system.telemetry)
    first.work(1000, "compress")
    second.work(200)
    second.work(700, "write_log")
    second.interrupt(21, 300, "uart_isr")
    second.give(BUS)
    first.wake(system.control)
    finish(system, first)
    worst = only_job(system)["worst"]
    assert worst["cause"]["kind"] == "lock"
    assert parts(worst) == {("blocked", "logger", "write_log"): 700,
                            ("blocked", "IRQ 21", "uart_isr"): 300,
                            ("running", "control", "control_step"): 200}


def test_a_job_in_a_handler(system):
    system.snapshot.jobs[system.job].context = INTERRUPT | 16
    core = system.core()
    core.add(Event.INTERRUPT_ENTER, 16)
    core.begin(system.job)
    core.work(200, "control_step")
    core.interrupt(21, 900, "uart_isr")
    core.end(system.job)
    core.add(Event.INTERRUPT_EXIT)
    assert parts(only_job(system)["worst"]) == {("running", "IRQ 16", "control_step"): 200,
                                                ("interrupt", "IRQ 21", "uart_isr"): 900}


def test_without_switches_running_time_is_estimated(planted_elf, tmp_path):
    system = System(planted_elf, tmp_path, flags=0)
    control, logger = system.own_stream(system.control), system.own_stream(system.logger)
    logger.take(BUS)
    logger.work(600)
    logger.work(900, "write_log")
    logger.give(BUS)
    control.begin(system.job)
    control.work(400, "slow_path")
    control.work(200)
    control.wait_for(BUS, system.logger)
    control.work(900)
    control.take(BUS)
    control.end(system.job)
    assert parts(only_job(system)["worst"], "basis") == {
        ("blocked", "logger", "write_log", "estimated"): 900,
        ("running", "control", "slow_path", "estimated"): 400,
        ("unknown", None, None, "estimated"): 200}


def inversion_without_switches(system):
    control, telemetry = system.own_stream(system.control), system.own_stream(system.telemetry)
    control.begin(system.job)
    control.wait_for(BUS, system.logger)
    telemetry.work(1200, "compress")
    control.until(1500)
    control.take(BUS)
    control.end(system.job)


def test_without_switches_an_inversion_is_only_probable(planted_elf, tmp_path):
    system = System(planted_elf, tmp_path, flags=0)
    inversion_without_switches(system)
    assert parts(only_job(system)["worst"], "basis", "inversion") == {
        ("blocked", "telemetry", "compress", "estimated", True): 1200,
        ("blocked", None, None, "estimated", False): 300}
    assert "Probable priority inversion" in prose(system)


def test_a_gap_is_unknown_and_another_miss_stands_in(system):
    core = plant(system, preemption)
    release(system, core)
    core.lose(5000)
    finish(system, core)
    job = only_job(system)
    assert parts(job["worst"]) == {("unknown", None, None): 5000,
                                   ("running", "control", "control_step"): 200}
    assert job["worst_recorded"]["cause"]["kind"] == "preemption"
    assert job["growth"]["late_runs"] == 1
    assert "would explain 5.000 ms of it were overwritten or not recorded" in prose(system)


@pytest.mark.parametrize("steps, missed", [(2, 1), (1, 1), (0, 0)],
                         ids=["after the switch", "after the block", "while it runs"])
def test_a_gap_that_begins_as_a_late_thread_rests(system, steps, missed):
    core = system.core()
    core.until(100)
    core.wake(system.control)
    core.work(3000)
    for step in [core.block, lambda: core.switch(system.idle)][:steps]:
        step()
    core.lose(5000)
    core.switch(system.idle)
    core.work(100)
    core.wake(system.control)
    core.work(200)
    core.block()
    core.switch(system.idle)
    system.snapshot.now = 9000
    report = system.json("late", "--thread=control", "--deadline=1ms")
    assert (report["jobs"][0]["runs"], report["jobs"][0]["missed"]) == (1 + missed, missed)
    assert any("already past the deadline" in text for text in report["warnings"]) == (not missed)


def test_the_targets_counts_outlast_the_ring(system):
    core = system.core()
    slow_path(system, core)
    finish(system, core)
    core.stream.lose(0)
    overwritten = len(core.stream.blocks)
    on_time(system, core)
    del core.stream.blocks[:overwritten]
    job = only_job(system)
    assert (job["runs"], job["missed"], job["recorded_runs"], job["whole_run"]) == (4, 1, 3, True)
    assert parts(job["worst"]) == {("unknown", None, None): 1400}
    assert "Only of the runs still in the events" in prose(system)


def test_an_overdue_job_is_reported(system):
    core = system.core()
    on_time(system, core)
    release(system, core)
    core.wake(system.radio)
    core.work(3000, "compress")
    core.switch(system.radio)
    job = only_job(system)
    assert (job["runs"], job["missed"], us(job["overdue"]["response_seconds"])) == (3, 0, 3200)
    assert job["overdue"]["cause"]["thread"] == "radio"
    assert "OVERDUE" in prose(system)


def test_an_open_run_within_its_deadline_is_not_overdue(system):
    release(system, system.core())
    job = only_job(system)
    assert (job["runs"], job["worst"], job["overdue"]) == (0, None, None)


def test_a_stated_release_counts_the_overrun_before_it(system):
    core = system.core()
    release(system, core)
    core.work(1100, "slow_path")
    core.end(system.job)
    core.begin(system.job, release=1000)
    core.work(1100, "slow_path")
    finish(system, core)
    assert us(only_job(system)["worst"]["response_seconds"]) == 1400
    assert "For the first 300.000 us the run before was still going" in prose(system)


def test_the_spread_of_response_times(system):
    core = system.core()
    for extra in range(100):
        release(system, core)
        core.work(10 * (extra * 37 % 100))
        finish(system, core)
    job = only_job(system)
    assert [us(job[f"{key}_seconds"]) for key in ("best", "mean", "median", "p90", "p99")] == [
        200, 695, 690, 1090, 1180]
    assert job["missed"] == 19
    assert [us(miss["response_seconds"]) for miss in job["misses"]] == list(range(1190, 1090, -10))


def test_a_window_chooses_runs_by_their_release(system):
    core = plant(system, preemption)
    later = core.now
    storm(system, core)
    finish(system, core)
    job = only_job(system, "--to", f"{later}us")
    assert (job["runs"], job["whole_run"]) == (7, False)
    assert job["worst"]["cause"]["kind"] == "preemption"
    assert only_job(system, "--from", f"{later}us")["worst"]["cause"]["kind"] == "interrupts"


@pytest.mark.parametrize("words", [[], ["--thread=control", "--deadline=1ms"]])
def test_a_window_inside_a_miss_counts_it(system, words):
    plant(system, preemption)
    release = round(only_job(system)["worst"]["release_seconds"] * 1e6)
    job = only_job(system, f"--from={release + 300}us", f"--to={release + 600}us", *words)
    assert (job["runs"], job["missed"], job["worst"]["cause"]["kind"]) == (1, 1, "preemption")


def test_a_threads_stretches_are_runs_and_keep_their_mutex_waits(system):
    plant(system, inversion)
    job = only_job(system, "--thread", "control", "--deadline", "1ms")
    assert (job["name"], job["runs"], job["missed"]) == ("control", 7, 1)
    assert job["worst"]["parts"] == only_job(system)["worst"]["parts"]


@pytest.mark.parametrize("words, message", [
    (["--job", "lop"], "no job is named 'lop'; there are: loop"),
    (["--thread", "radio"], "that thread runs no job"),
    (["--thread", "radio", "--deadline", "1ms"], "no chosen thread both wakes and waits"),
    (["--deadline", "0"], "--deadline must be above zero"),
    (["--deadline", "soon"], "'soon' is not a time"),
])
def test_a_request_that_has_no_answer_says_why(system, words, message):
    plant(system, storm)
    assert message in system.text("late", *words, status=1).stderr


@needs_samples
def test_a_real_qnx_trace():
    trace = SAMPLES / "traceprinter" / "qnx8-header-plus-middle.txt"
    assert "--thread NAME --deadline TIME" in rtgprof("late", trace, status=1).stderr
    job, = rtgprof_json("late", "--thread", "692245:4", "--deadline", "5ms", trace)["jobs"]
    cause = job["worst"]["cause"]
    assert (cause["kind"], cause["holder"], cause["object"]) == ("lock", "692245:2", "0x427ca8")
    assert cause["seconds"] == approx(0.033141, abs=1e-6)


@needs_samples
@pytest.mark.parametrize("trace", ["ftrace/surfaceflinger.txt", "tracex/demo_threadx.trx",
                                   "systemview/heap_log_mcore.svdat"])
def test_parts_add_up_for_every_thread_of_a_real_trace(trace):
    jobs = rtgprof_json("late", "--deadline", "100us", SAMPLES / trace)["jobs"]
    runs = [run for job in jobs for run in (job["worst"], job["overdue"]) if run]
    assert len(runs) > 5
    for run in runs:
        assert sum(part["seconds"] for part in run["parts"]) == approx(run["response_seconds"])


def test_a_verdict_from_the_end_of_a_run_states_its_span(system):
    core = Script(system.snapshot, thread=system.idle)
    core.until(24_980_000)
    core.stream.lose(500_000)
    for _ in range(20):
        core.wake(system.control)
        core.work(575)
        core.block()
        core.switch(system.idle)
        core.work(425)
    words = "late", "--thread=control", "--deadline=1ms"
    job, = system.json(*words)["jobs"]
    assert job["partial"] and job["span_seconds"] == approx(0.02, abs=0.001)
    text = " ".join(system.text(*words).stdout.split())
    assert re.search(r"over 19.575 ms of events.* >=20 >=0 .*of the 25.000 s run, and the rest may "
                     r"have had misses.*the longest run in the recorded 19.575 ms took 575", text)


def test_one_sample_does_not_name_a_function_as_the_cause(system):
    core = system.core()
    core.wake(system.control)
    core.begin(system.job)
    core.work(100, "slow_path")
    core.work(1400)
    finish(system, core)
    worst = only_job(system)["worst"]
    assert (worst["cause"]["kind"], worst["cause"]["function"]) == ("own_code", None)
    assert "slow_path" not in worst["verdict"] and worst["parts"][0]["samples"] == 1


def test_one_sample_does_not_make_an_inversion(planted_elf, tmp_path):
    system = System(planted_elf, tmp_path, flags=0)
    system.snapshot.interval_ns = 1_000_000
    inversion_without_switches(system)
    worst = only_job(system)["worst"]
    assert (worst["cause"]["kind"], worst["cause"]["thread"]) == ("lock", None)
    assert "telemetry" not in worst["verdict"]


def test_a_miss_can_be_found_by_the_targets_clock(system):
    core = Script(system.snapshot, thread=system.idle)
    core.until(25_000_000)
    on_time(system, core, 1)
    slow_path(system, core)
    finish(system, core)
    worst = only_job(system)["worst"]
    assert (us(worst["release_seconds"]), us(worst["release_clock_seconds"])) == (700, 25_000_700)
    assert "released at 25.000700 s on the target's clock" in prose(system)
    assert system.json("threads")["first_event_clock_seconds"] == 25
    window = "--from", "clock:25.0007s", "--events", "job-begin"
    event, = system.json("timeline", *window)["events"]
    assert (us(event["seconds"]), us(event["clock_seconds"])) == (700, 25_000_700)
    assert re.search(r"0.000700000 +25.000700000 ", system.text("timeline", *window).stdout)
