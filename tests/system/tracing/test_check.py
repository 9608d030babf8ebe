import pytest

from gmon_cases import at, build, functions, histogram
from planting import ADDRESS, Script
from product import by_name, rtgprof, rtgprof_json
from snapshot_writer import OUTSIDE


@pytest.fixture
def busy(system):
    """`control` has 40% of 5 ms, in runs of 500 and 1500 us; parse has 25% of the samples."""
    core = system.core()
    for start, duration in (0, 500), (2000, 1500):
        core.until(start)
        core.wake(system.control)
        core.begin(system.job)
        core.work(duration)
        core.end(system.job)
        core.block()
        core.switch(system.idle)
    system.snapshot.now = 5000
    system.snapshot.sample(ADDRESS["parse"], 2500, system.control)
    system.snapshot.sample(ADDRESS["copy"], 7500, system.idle)
    return system


@pytest.mark.parametrize("flag, kept, exceeded", [
    ("--max-share", "parse=25", "parse=24.9%"),
    ("--max-cpu", "control=40%", "control=39"),
    ("--max-misses", "loop=1", "loop=0"),
    ("--max-misses", "1", "0"),
    ("--max-response", "loop=1.5ms", "1499us"),
])
def test_the_exit_status_turns_at_the_limit(busy, flag, kept, exceeded):
    assert "EXCEEDED" not in busy.text("check", flag, kept).stdout
    assert "EXCEEDED" in busy.text("check", flag, kept, flag, exceeded, status=2).stdout


def test_json_gives_each_figure_and_says_when_noise_could_decide(busy):
    budgets = busy.json("check", "--max-share=parse=26", "--max-share=parse=30",
                        "--max-share=cheap=1")["budgets"]
    assert [(row["value"], row["within_noise"]) for row in budgets] == [
        (pytest.approx(0.25), True), (pytest.approx(0.25), False), (0, False)]


def test_a_run_that_is_overdue_counts_as_a_miss(system):
    core = system.core()
    core.wake(system.control)
    core.begin(system.job)
    system.snapshot.now = 3000
    system.text("check", "--max-misses", "loop=0", status=2)


@pytest.mark.parametrize("words, cause", [
    ([], "no budget"),
    (["--max-share", "pasre=5"], "no function is named 'pasre'"),
    (["--max-share", "pars=5"], "no function is named 'pars'"),
    (["--max-cpu", "nobody=5"], "no thread is named"),
    (["--max-misses", "other=0"], "no job named 'other'"),
    (["--max-share", "5"], "FUNCTION=PERCENT"),
    (["--max-share", "parse=nan"], "not a percentage"),
    (["--max-misses", "loop=-1"], "not a count"),
])
def test_a_budget_that_cannot_be_checked_is_an_error(busy, words, cause):
    assert cause in busy.text("check", *words, status=1).stderr


def test_no_samples_is_no_pass(system):
    assert "no samples" in system.text("check", "--max-share", "parse=5", status=1).stderr


def test_runs_that_were_not_counted_are_no_pass(busy):
    busy.snapshot.losses["job_runs"] = 3
    assert "3 runs of jobs were not counted" in busy.text("check", "--max-misses", "loop=1",
                                                          status=1).stderr
    busy.text("check", "--max-misses", "loop=0", status=2)
    busy.text("check", "--max-share", "parse=25")


def test_a_snapshot_beside_its_own_gmon_file_is_warned_of(busy, tmp_path):
    busy.text("export", "--format=gmon", "-o", tmp_path / "gmon.out")
    assert "are added" in rtgprof(busy.elf, busy.path, tmp_path / "gmon.out").stderr


@pytest.mark.parametrize("name, share", [
    ("crc", 0.15), ("crc<long>", 0.02), ("crc(char)", 0.09), ("format", 0.16), ("Ring::push", 0.32),
    ("Ring<int>::push", 0.32), ("operator<<", 0.37), ("void crc<long>(long)", 0.02)])
def test_a_cxx_name_stands_for_all_that_bear_it(tmp_path, name, share):
    samples = {"_Z3crcc": 1, "_Z3crcIlEvT_": 2, "_Z3crcIiEvT_": 4, "_Z3crcc.part.0": 8,
               "_Z6formatB5cxx11i": 16, "_ZN4RingIiE4pushEi": 32, "_ZlsR4RingIiEi": 37}
    files = build(tmp_path, functions(" ".join(samples)),
                  histogram({at(index): count for index, count in enumerate(samples.values())}))
    budget, = rtgprof_json("check", f"--max-share={name}=100", *files)["budgets"]
    assert budget["value"] == pytest.approx(share)
    assert "matches nothing" not in rtgprof(f"-p{name}", *files).stderr
    assert "no function" in rtgprof("check", "--max-share=Ring=1", *files, status=1).stderr


@pytest.fixture
def traced_end(system):
    """A run of 1 s, in which parse has 5.9%. The events are of its last 20 ms, all in copy."""
    core = Script(system.snapshot, thread=system.control)
    core.until(980_000)
    core.stream.lose(5000)
    core.call("copy", 19_000)
    core.interrupt(21, 1000)
    system.snapshot.sample(ADDRESS["parse"], 590, system.control)
    system.snapshot.sample(ADDRESS["copy"], 9410, system.control)
    return system


def test_a_share_is_judged_on_the_whole_run_and_not_on_its_traced_end(traced_end):
    assert "5.90%" in traced_end.text("check", "--max-share=parse=1", status=2).stdout
    traced_end.text("check", "--max-share=copy=96")
    assert "of the time is not in the events; record" in traced_end.text(
        "check", "--traced", "--max-share=copy=96", status=1).stderr
    traced_end.text("check", "--from=1ms", "--max-share=copy=96", status=2)


def test_the_default_profile_is_of_the_whole_run_unless_the_trace_is_asked_for(traced_end):
    report = traced_end.json()
    assert (report["basis"], report["whole_run"]) == ("sampled", True)
    assert by_name(report["functions"])["parse"]["self_seconds"] == pytest.approx(0.059)
    assert "--traced" in report["warnings"][-1] and "-pg" not in traced_end.text().stderr
    report = traced_end.json("--traced")
    assert (report["basis"], report["whole_run"]) == ("cpu", False)
    assert not by_name(report["functions"])["copy"]["calls_exact"]
    assert "% of the run that was recorded" in traced_end.text("--traced").stdout
    assert traced_end.json("--from", "0")["basis"] == "cpu"


def test_a_handler_seen_only_in_the_ring_is_judged_by_the_time_of_all_handlers(traced_end):
    traced_end.text("check", "--max-cpu=IRQ 21=0.2")
    assert "anything from" in traced_end.text("check", "--max-cpu=irq:21=0.05", status=1).stderr


def test_a_function_that_the_trace_lacks_is_judged_by_samples(system):
    core = system.core()
    core.wake(system.control)
    core.call("parse", 1000)
    assert "not instrumented" in system.text("check", "--max-share=copy=5", status=1).stderr
    system.snapshot.sample(ADDRESS["copy"], 10, system.control)
    system.text("check", "--max-share=copy=5", status=2)
    system.text("check", "--max-share=cheap=5")


@pytest.mark.parametrize("hide, cause", [
    (lambda snapshot: snapshot.sample(ADDRESS["copy"], 3900, coarseness=7), "RTGPROF_RAM_BYTES"),
    (lambda snapshot: snapshot.losses.update(unplaced=3900), "39% of the time has no place"),
    (lambda snapshot: snapshot.sample(OUTSIDE, 3900), "a range that holds it")],
    ids=["coarse", "unplaced", "outside"])
def test_time_that_may_be_the_functions_leaves_its_budget_undecided(system, hide, cause):
    system.snapshot.sample(ADDRESS["main"], 5500)
    system.snapshot.sample(ADDRESS["copy"], 600)
    hide(system.snapshot)
    error = system.text("check", "--max-share=parse=10", status=1).stderr
    assert "from 0.00% to 39.00%" in error and cause in error
    assert "0.00% to 39.00%" in system.text("check", "--max-share=parse=40").stdout
    system.text("check", "--max-share=copy=5", status=2)


def test_a_function_that_never_ran_keeps_its_budget_beside_time_that_cannot_be_its_own(system):
    for address, coarseness in (ADDRESS["main"], 0), (ADDRESS["copy"], 7), (OUTSIDE, 0):
        system.snapshot.sample(address, 1000, coarseness=coarseness)
    system.snapshot.sample(ADDRESS["costly"], 1000)
    system.text("check", "--max-share=compress=0")


def test_a_share_that_is_small_only_beside_the_profilers_own_time_is_no_pass(system):
    system.snapshot.now = 1_000_000
    system.snapshot.sample(ADDRESS["parse"], 400, system.control)
    system.snapshot.sample(ADDRESS["main"], 600, system.control)
    system.snapshot.sample(ADDRESS["copy"], 9000, system.snapshot.thread("rtgprof-tftp"))
    error = system.text("check", "--max-share=parse=5", status=1).stderr
    assert "from 4.00% to 40.00%" in error and "the profiler's own" in error
    system.text("check", "--max-share=parse=41")
    system.text("check", "--max-share=compress=0.05", status=1)  # no sample; one would be 0.1%
    system.text("check", "--max-share=parse=3", status=2)


def test_a_little_unplaced_time_is_only_noise(busy):
    busy.snapshot.losses["unplaced"] = 5
    assert "within sampling noise" in busy.text("check", "--max-share", "parse=25").stdout


def test_misses_in_a_window_with_a_gap_are_no_pass(system):
    core = system.core()
    core.wake(system.control)
    for _ in range(2):
        core.begin(system.job)
        core.work(100)
        core.end(system.job)
        core.lose(5000)
        core.switch(system.control)
    system.text("check", "--max-misses=0", "--to=100us")
    assert "not in the events" in system.text("check", "--max-misses=0", "--from=0",
                                              status=1).stderr
