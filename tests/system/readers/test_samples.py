"""Real traces, against their right answers and their vendors' own reports."""
import collections
import csv
import re

import pytest
from pytest import approx

from product import SAMPLES, needs_samples, rtgprof_json
from reading import events, running_us, warnings

pytestmark = needs_samples


def table(path):
    rows = [line for line in (SAMPLES / path).read_text().splitlines() if line[0] != "#"]
    return list(csv.DictReader(rows, delimiter="\t"))


def expected(folder, quantity, **where):
    return {row["key"]: int(row["value"]) for row in table(f"{folder}/expected.tsv")
            if row["quantity"] == quantity and where.items() <= row.items()}


def count_kinds(*words):
    return collections.Counter(event["kind"] for event in events(*words))


@pytest.mark.parametrize("thread", ["1", "3", "4"])
def test_ptrace_calls_times_and_arcs(thread):
    report = rtgprof_json(SAMPLES / "ptrace/forum-arm.ptrace", "--thread", thread, "--elapsed")
    functions = {row["name"].removeprefix("program+0x"): row for row in report["functions"]}
    rows = [row for row in table("ptrace/expected.tsv")
            if row["tid"] == thread and row["enter_addr"] != "ALL"]
    assert sum(row["calls"] or 0 for row in functions.values()) == sum(
        int(row["calls"]) for row in rows)
    for row in rows:
        function = functions[row["enter_addr"]]
        assert function["calls"] == int(row["calls"])
        for key, suffix in ("self_seconds", "self"), ("total_seconds", "incl"):
            assert function[key] * 1e9 == approx(
                int(row[f"closed_{suffix}"]) + int(row[f"open_{suffix}"]), abs=1)
    names = {row["id"]: name for name, row in functions.items()}
    arcs = {(names.get(arc["caller"]), names[arc["callee"]]): arc["calls"]
            for arc in report["arcs"]}
    for row in table("ptrace/forum-arm.arcs.tsv"):
        if row["tid"] == thread and row["caller_enter_addr"] != "-":
            assert arcs[row["caller_enter_addr"], row["callee_enter_addr"]] == int(row["calls"])


def test_ptrace_clock_is_too_coarse():
    assert "it steps by 1.007 ms" in warnings(SAMPLES / "ptrace/forum-arm.ptrace")


def test_traceprinter_running_times_and_names():
    cycles = expected("traceprinter", "run_cycles_by_pid_tid")
    report = rtgprof_json("threads", SAMPLES / "traceprinter/qnx8-header-plus-middle.txt")
    assert {row["id"]: row["running_seconds"] for row in report["threads"]
            if row["running_seconds"]} == approx(
        {key: value / 1194592191 for key, value in cycles.items()}, abs=1e-8)
    assert report["warnings"] == []
    threads = rtgprof_json("threads", SAMPLES / "traceprinter/qnx8-head.txt")["threads"]
    assert ("1:3", "clock_cpu_0", "procnto-smp-instr") in [
        (row["id"], row["name"], row["process"]) for row in threads]


@pytest.mark.parametrize("name", ["demo_threadx", "demo_netx_tcp"])
def test_tracex_matches_the_vendors_report(name):
    words = SAMPLES / f"tracex/{name}.trx", "--clock-hz", "1e6"
    text = (SAMPLES / f"tracex/{name}.vendor-report.txt").read_text()
    rows = re.findall(r"^ (\d{20}) +[<\d]+%  (.*)", text, re.M)
    vendor = {thread.strip(): int(ticks) for ticks, thread in rows if int(ticks)}
    assert {"Interrupt" if thread.startswith("irq") else thread: us
            for thread, us in running_us(*words).items()} == vendor
    assert sum(vendor.values()) == expected("tracex", "span_ticks", file=f"{name}.trx")["-"]
    by_id, kinds = expected("tracex", "events_by_id", file=f"{name}.trx"), count_kinds(*words)
    assert [kinds["ready"], kinds["block"], kinds["irq-enter"]] == [
        by_id.get(key, 0) for key in "123"]


@pytest.mark.parametrize("files", [["heap_log0"], ["heap_log1"], ["heap_log_mcore"],
                                   ["heap_log0", "heap_log1"]])
def test_systemview_running_times(files):
    right = collections.Counter()
    for row in table("systemview/expected.tsv"):
        if row["file"] in files and row["quantity"] == "run_ticks" and row["key"] != "(unknown)":
            right[row["key"].split("@")[0]] += int(row["value"])
    found = collections.Counter()
    paths = [SAMPLES / f"systemview/{name}.svdat" for name in files]
    for row in rtgprof_json("threads", *paths)["threads"]:
        name = {"interrupt": "(isr)", "idle": "(idle)"}.get(row["kind"], row["name"])
        found[name] += round((row["running_seconds"] or 0) * 40e6)
    assert +found == right


@pytest.mark.parametrize("listing, files", [("upstream-events", ["heap_log0", "heap_log1"]),
                                            ("upstream-events_mcore", ["heap_log_mcore"])])
def test_systemview_interrupts_match_espressifs_decoding(listing, files):
    text = (SAMPLES / f"systemview/{listing}.txt").read_text()
    right = sorted((int(core), float(time))
                   for time, core in re.findall(r": ([\d.]+) - core\[(\d)\].svIsrEnter", text))
    found = sorted((event["cpu"], event["seconds"]) for event in events(
        *(SAMPLES / f"systemview/{name}.svdat" for name in files), kind="irq-enter"))
    assert len(found) == len(right) > 600
    assert sum(found, ()) == approx(sum(right, ()), abs=2e-9)


@pytest.mark.parametrize("name", ["surfaceflinger", "trace-android-sched-irq"])
def test_ftrace_running_times(name):
    """The right answers count softirqs as the thread's, and end at each CPU's last switch."""
    path = SAMPLES / f"ftrace/{name}.txt"
    right = collections.Counter(expected("ftrace", "run_us_by_pid", file=name))
    text = path.read_text()
    end = float(re.findall(r" (\d+\.\d{6}): ", text)[-1])
    last = {cpu: (float(time), pid) for cpu, time, pid in
            re.findall(r"\[(\d+)\] \S+ +([\d.]+): sched_switch.* next_pid=(\d+)", text)}
    for time, pid in last.values():
        right[pid] += round((end - time) * 1e6)
    found = {row["id"]: round(1e6 * (row["recorded"]["running_seconds"] +
                                     row["recorded"]["interrupted_seconds"]))
             for row in rtgprof_json("threads", path)["threads"] if row["kind"] != "interrupt"}
    assert +collections.Counter(found) == +right
    by_name, kinds = expected("ftrace", "events_by_name", file=name), count_kinds(path)
    marks = kinds["log"] + kinds["call"] + kinds["return"]
    assert [kinds["switch"], kinds["ready"], marks, kinds["irq-enter"], kinds["gap"]] == [
        by_name.get(key, 0)
        for key in ("sched_switch", "sched_wakeup", "tracing_mark_write", "softirq_entry", "-")]
