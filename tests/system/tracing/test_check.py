import pytest

from gmon_cases import at, build, functions, histogram
from planting import ADDRESS
from product import rtgprof, rtgprof_json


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
