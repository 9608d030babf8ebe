"""Format 2 from real kernels with many threads, against the planted work; see README.md."""
from pathlib import Path

import pytest
from product import by_name, rtgprof_json

CAPTURES = Path(__file__).parent
ROUNDS = 40
PLANTED_US = {"control": 1000, "filter": 13000, "logger": 7000, "temp": 500, "victim": 500,
              **{f"worker{number:02}": 200 + 30 * number for number in range(20)}}
# A thread's time also has its calls of the kernel, and the samples that interrupt it.
MOST_US_A_SWITCH = {"threadx": 45, "ecos": 90}
KERNELS = pytest.mark.parametrize("kernel", ["threadx", "ecos"])


def report(kernel, *command):
    return rtgprof_json(*command, CAPTURES / f"{kernel}-crowd.snapshot")


def assert_planted(kernel, rows, planted_us):
    extra_us = sum(row["running_seconds"] for row in rows) * 1e6 - planted_us * ROUNDS
    switches = sum(row["switches"] for row in rows)
    assert 0 <= extra_us <= switches * MOST_US_A_SWITCH[kernel] + planted_us * ROUNDS / 100


@KERNELS
def test_calls_are_exact(kernel):
    counted = [row for row in report(kernel)["functions"] if row["calls"]]
    assert sorted(row["calls"] / ROUNDS for row in counted) == [1, 1, 1, 3, 8, 20]


@KERNELS
def test_each_name_has_one_row_with_its_planted_time(kernel):
    threads = report(kernel, "threads")["threads"]
    for name, planted_us in PLANTED_US.items():
        (row,) = [row for row in threads if row["name"] == name]
        assert_planted(kernel, [row], planted_us)


@KERNELS
def test_ended_threads_of_many_names_keep_their_time(kernel):
    rows = [row for row in report(kernel, "threads")["threads"]
            if row["name"].startswith(("once", "(other threads)"))]
    assert_planted(kernel, rows, 500)


@pytest.mark.parametrize("kernel, name, seconds", [("threadx", "idle", 2.0),
                                                   ("ecos", "Idle Thread", 2.4)])
def test_idle_has_what_the_work_leaves(kernel, name, seconds):
    threads = report(kernel, "threads")
    assert threads["run_seconds"] == pytest.approx(seconds, rel=0.001)
    (idle,) = [row for row in threads["threads"] if row["kind"] == "idle"]
    left = 1 - (sum(PLANTED_US.values()) + 500) * ROUNDS / 1e6 / seconds
    assert idle["name"] == name
    assert left - 0.04 < idle["cpu_share"] < left


@KERNELS
def test_the_inversion_outlasts_the_ring(kernel):
    (job,) = report(kernel, "late")["jobs"]
    cause = job["worst"]["cause"]
    assert (job["runs"], job["missed"]) == (ROUNDS, 1)
    assert job["recorded_runs"] < ROUNDS / 4
    assert (cause["kind"], cause["thread"], cause["holder"]) == (
        "priority_inversion", "filter", "logger")
    assert cause["seconds"] == pytest.approx(0.013, rel=0.02)


def test_switches_are_threadxs_run_counts():
    threads = by_name(report("threadx", "threads")["threads"])
    assert [threads[name]["switches"] for name in ("control", "filter", "logger")] == [41, 40, 121]
