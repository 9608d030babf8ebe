import re

import pytest

from planting import ADDRESS, Script, System, us
from product import by_name, rtgprof, rtgprof_json
from snapshot_writer import OUTSIDE, Section


def save(system, name):
    path = system.path.with_name(name)
    path.write_bytes(system.snapshot.to_bytes())
    return path


def set_counts(system, samples, calls=0):
    """`samples` holds (address, count) or (address, count, coarseness), all of one thread."""
    snapshot = system.snapshot
    snapshot.records = [record for record in snapshot.records
                        if record[0] not in (Section.SAMPLES, Section.ARCS)]
    for address, count, *coarseness in samples:
        snapshot.sample(ADDRESS.get(address, address), count, system.control, *coarseness)
    if calls:
        snapshot.arc(ADDRESS["main"] + 8, ADDRESS["parse"] + 4, calls)


def run_for(system, core, duration):
    core.switch(system.control)
    core.work(duration)
    core.switch(system.idle)


def samples_in(report):
    return {row["name"]: round(row["self_seconds"] / 100e-6) for row in report["functions"]
            if row["self_seconds"]}


@pytest.mark.parametrize("backwards", [False, True])
def test_two_snapshots_of_one_run_give_the_window(system, backwards):
    core = system.core()
    run_for(system, core, 1000)
    set_counts(system, [("parse", 100), ("copy", 50), (OUTSIDE, 4)], calls=10)
    first = save(system, "first")
    core.work(500)
    run_for(system, core, 300)
    set_counts(system, [("parse", 130), ("copy", 50), ("cheap", 7), (OUTSIDE, 5)], calls=25)
    files = [first, save(system, "second")][::-1 if backwards else 1]

    window = rtgprof_json("diff", system.elf, *files)
    assert samples_in(window) == {"parse": 30, "cheap": 7, "<outside the profiled range>": 1}
    assert by_name(window["functions"])["parse"]["calls"] == 15
    assert us(by_name(window["threads"])["control"]["running_seconds"]) == 300
    assert (window["lost"]["samples"], window["lost"]["events"]) == (1, 0)
    assert "Between the snapshots, 800.000 us" in rtgprof("diff", "-b", system.elf, *files).stdout


def test_a_count_that_gave_way_is_taken_from_its_coarse_bin(system):
    core = system.core()
    set_counts(system, [(ADDRESS["parse"] + 0x48, 40), ("copy", 10)])
    first = save(system, "first")
    run_for(system, core, 100)
    set_counts(system, [("parse", 43, 6), (ADDRESS["parse"] + 0x48, 2), ("copy", 10)])
    window = rtgprof_json("diff", system.elf, first, save(system, "second"))
    assert samples_in(window) == {"parse": 5}


def test_two_runs_are_compared_and_noise_is_marked(planted_elf, tmp_path):
    files = []
    for number, counts in enumerate([(1000, 1000, 3), (1040, 500, 0)]):
        system = System(planted_elf, tmp_path)
        system.snapshot.number += number
        set_counts(system, list(zip(["parse", "copy", "cheap"], counts)))
        files.append(save(system, f"run{number}"))
    for words in (planted_elf, *files), (planted_elf, files[0], planted_elf, files[1]):
        changes = by_name(rtgprof_json("diff", *words)["function_changes"])
        assert {name: row["time_within_noise"] for name, row in changes.items()} == {
            "parse": True, "copy": False, "cheap": True}
        assert us(changes["copy"]["b"]["self_seconds"]) == 50_000
        assert not changes["parse"]["share_within_noise"]
    lines = rtgprof("diff", planted_elf, *files).stdout.splitlines()
    assert "-50.000 ms" in next(line for line in lines if line.endswith("copy"))
    assert "+4.000 ms ~" in next(line for line in lines if line.endswith("parse"))


def test_a_reboot_that_starts_alike_is_not_taken_for_a_window(system):
    core = system.core()
    set_counts(system, [("parse", 100)])
    first = save(system, "first")
    run_for(system, core, 100)
    set_counts(system, [("parse", 60)])
    assert "function_changes" in rtgprof_json("diff", system.elf, first, save(system, "second"))


def test_operands_that_make_no_pair_are_refused(system):
    run_for(system, system.core(), 100)
    path = save(system, "only")
    assert "ELF_A A ELF_B B" in rtgprof("diff", system.elf, path, status=1).stderr
    assert "same moment" in rtgprof("diff", system.elf, path, path, status=1).stderr


def two_runs(elf, folder, *plant):
    files = []
    for number, each in enumerate(plant):
        system = System(elf, folder)
        system.snapshot.number += number
        each(system)
        files.append(save(system, f"run{number}"))
    return elf, *files


def test_time_that_moved_into_a_coarse_bin_is_no_change(planted_elf, tmp_path):
    files = two_runs(
        planted_elf, tmp_path,
        lambda system: set_counts(system, [("parse", 1000), ("main", 1000)]),
        lambda system: set_counts(system, [("copy", 1000, 7), ("main", 2000)]))
    changes = by_name(rtgprof_json("diff", *files)["function_changes"])
    marks = {name: (row["time_within_noise"], row["undecided"]) for name, row in changes.items()}
    assert marks == {
        "parse": (True, True), "main": (False, False),
        "<0x10800-0x109ff: copy to parse>": (True, True)}
    assert re.search(r"-100.000 ms \? .*parse\n", rtgprof("diff", *files).stdout)


def test_figures_from_the_ring_are_marked_beside_whole_run_ones(planted_elf, tmp_path):
    def plant(handler_us):
        def each(system):
            core = Script(system.snapshot, thread=system.control)
            core.until(980_000)
            core.interrupt(21, handler_us)
            core.until(1_000_000)
            core.switch(system.idle)
        return each

    files = two_runs(planted_elf, tmp_path, plant(100), plant(900))
    changes = by_name(rtgprof_json("diff", *files)["thread_changes"])
    assert changes["IRQ 21"]["a"]["partial"] and changes["IRQ 21"]["undecided"]
    assert not changes["control"]["a"]["partial"] and not changes["control"]["undecided"]
    assert re.search(r"100.000 us\* +900.000 us\* +\+800.000 us \?", rtgprof("diff", *files).stdout)


def test_a_count_that_gave_way_to_a_wider_bin_gives_its_neighbours_nothing(system):
    core = system.core()
    set_counts(system, [("parse", 40), ("main", 10)])
    first = save(system, "first")
    run_for(system, core, 100)
    set_counts(system, [("copy", 43, 7), ("main", 12)])
    window = rtgprof_json("diff", system.elf, first, save(system, "second"))
    assert samples_in(window) == {"main": 2, "<unplaced>": 3}
    text = rtgprof("diff", system.elf, first, system.path.with_name("second")).stdout
    assert "took at least" in text and "may have had some of the <unplaced> time" in text


def test_calls_lost_before_the_window_leave_its_counts_exact(system):
    core = system.core()
    files = []
    for calls, lost in (10, 5), (20, 5), (30, 6):
        run_for(system, core, 100)
        set_counts(system, [("parse", calls)], calls)
        system.snapshot.losses["calls"] = lost
        files.append(save(system, f"after{calls}"))
    assert [by_name(rtgprof_json("diff", system.elf, *pair)["functions"])["parse"]["calls_exact"]
            for pair in (files[:2], files[1:])] == [True, False]
