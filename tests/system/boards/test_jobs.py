"""Jobs past the clock's wrap, around runs that were not counted, and over two boots."""
import pytest
from emulator import image, run_to_end
from product import by_name, rtgprof, rtgprof_json

pytestmark = pytest.mark.heavy


def late_report(case, folder):
    run_to_end(image("job-times"), folder, case)
    report = rtgprof_json("late", image("job-times"), folder / "snapshot")
    return by_name(report["jobs"]), " ".join(report["warnings"])


def slept(seconds):
    return pytest.approx(seconds + 0.1, abs=0.11)


def totals(job):
    assert job["whole_run"]
    return (job["deadline_seconds"], job["runs"], job["missed"],
            job["worst"] and job["worst"]["response_seconds"])


def test_deadlines_and_responses_may_be_longer_than_the_clock_takes_to_wrap(tmp_path):
    jobs, _ = late_report("wrap", tmp_path)
    assert {name: totals(job) for name, job in jobs.items()} == {
        "met": (300, 1, 0, slept(200)), "missed": (10, 2, 1, slept(175)),
        "far": (200, 1, 1, slept(400)), "stuck": (10, 0, 0, None)}
    assert jobs["missed"]["best_seconds"] == slept(5)
    assert jobs["stuck"]["overdue"]["response_seconds"] == slept(175)
    rtgprof("check", image("job-times"), tmp_path / "snapshot", "--max-misses", "stuck=0", status=2)


@pytest.mark.parametrize("case", ["paused", "full"])
def test_a_run_that_was_not_counted_does_not_end_the_one_around_it(case, tmp_path):
    jobs, _ = late_report(case, tmp_path)
    assert "step" not in jobs
    assert totals(jobs["frame"])[:3] == (1, 3, 3) and jobs["frame"]["best_seconds"] == slept(2)


def test_one_thread_s_reading_of_the_clock_does_not_make_another_s_release_a_time(tmp_path):
    jobs, warnings = late_report("release", tmp_path)
    assert list(jobs) == ["sound"] and totals(jobs["sound"])[1:3] == (1, 0)
    assert "profile_now() was read while profiling was off" in warnings


def check_two_runs(elf, folder, missed):
    joined = folder / "joined"
    joined.write_bytes((folder / "first").read_bytes() + (folder / "second").read_bytes())
    for names in ["console.log"], ["joined"], ["first", "second"], ["second", "first"]:
        files = [folder / name for name in names]
        report = rtgprof_json("late", elf, *files)
        assert totals(report["jobs"][0])[1:3] == (100 + 300, missed)
        assert "different runs" in " ".join(report["warnings"])
        rtgprof("check", elf, *files, "--max-misses", "control=0", status=2 if missed else 0)


def test_a_boot_s_misses_do_not_vanish_behind_a_later_clean_boot(tmp_path):
    run_to_end(image("boots"), tmp_path, "late")
    check_two_runs(image("boots"), tmp_path, missed=100)


@pytest.mark.parametrize("name", ["boots-retained", "boots-identity"])
def test_a_boot_identity_tells_apart_boots_that_are_alike_in_all_else(name, tmp_path):
    run_to_end(image(name), tmp_path)
    check_two_runs(image(name), tmp_path, missed=0)
