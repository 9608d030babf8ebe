"""Which runs `rtgprof late` counts, and over what span."""
import re

import pytest
from pytest import approx

from late_jobs import (finish, inversion, on_time, only_job, parts,
                       plant, preemption, prose, release, slow_path, storm)
from planting import Script, us
from product import SAMPLES, needs_samples, rtgprof, rtgprof_json


def test_the_kept_miss_does_not_skew_the_percentiles(system):
    system.snapshot.jobs[system.job].responses += [(0, 200)] * 500
    core = plant(system, slow_path)
    on_time(system, core, 4)
    job = only_job(system)
    assert (us(job["p90_seconds"]), job["p99_seconds"]) == (200, None)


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
