import pytest

from planting import ADDRESS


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
