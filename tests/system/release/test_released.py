"""What earlier releases promised: see tests/released/README.md."""
import platform
import re

import linux
import pytest
from emulator import BOARDS, image, run_to_end
from product import BUILD, ROOT, by_name, rtgprof, rtgprof_json, run

RELEASED = ROOT / "tests" / "released" / "1"
STORED = [f"{name}.snapshot" for name in ("x86-64", "aarch64", "cortex-m0", "cortex-m3",
                                          "cortex-m4f", "rv32")]
STORED += ["cortex-m3.log", "cortex-m3.memory"]


def assert_known_results(*files):
    report = rtgprof_json(*files)
    assert max(row["calls"] or 0 for row in report["functions"]) == 1500
    assert report["lost"]["arcs"] == 0
    # qemu-user gives the main thread its own name.
    assert any(row["name"] in ("program", "qemu-aarch64") and row["running_seconds"] > 0
               for row in report["threads"])

    job, = rtgprof_json("late", *files)["jobs"]
    assert (job["name"], job["runs"], job["missed"]) == ("control", 3, 1)
    worst = job["worst"]
    assert worst["response_seconds"] >= 0.003 - 1e-6
    assert sum(part["seconds"] for part in worst["parts"]) == pytest.approx(
        worst["response_seconds"], rel=0.01)

    timeline = rtgprof("timeline", *files).stdout
    assert "done -42 2.5" in timeline and "unseen" not in timeline
    return report


@pytest.mark.parametrize("name", STORED)
def test_stored_snapshot_opens_whole(name):
    report = assert_known_results(RELEASED / name)
    assert report["run"]["samples"] > 0
    assert sum(row["self_seconds"] for row in report["functions"]) == pytest.approx(
        report["run"]["samples"] / report["run"]["samples_per_second"])


def test_public_names_keep_their_types_and_values():
    run("cc", "-fsyntax-only", "-Werror", f"-I{ROOT}/target/include", f"-I{ROOT}/target/compat",
        RELEASED / "signatures.c")


@pytest.mark.parametrize("cross", [False, pytest.param(True, marks=pytest.mark.heavy)])
def test_program_runs_on_linux(tmp_path, cross):
    how = {"compiler": "aarch64-linux-gnu-gcc", "prefix": BUILD / "aarch64"} if cross else {}
    emulated = cross and platform.machine() != "aarch64"
    program = linux.build(RELEASED / "program.c", "-pg", **how)
    run(*(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] if emulated else []), program,
        cwd=tmp_path, env=linux.environment(PROFILE_FILE="snapshot"))
    report = assert_known_results(program, tmp_path / "snapshot")
    assert by_name(report["functions"])["step"]["calls"] == 1500


@pytest.mark.heavy
@pytest.mark.parametrize("board", BOARDS)
def test_program_runs_on_a_board(tmp_path, board):
    elf = image("released-1", board)
    run_to_end(elf, tmp_path)
    for name in "snapshot", "console.log":
        report = assert_known_results(elf, tmp_path / name)
        assert by_name(report["functions"])["step"]["calls"] == 1500


def field_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in field_paths(item, path)}
    if isinstance(value, dict):
        return {found for key, item in value.items()
                for found in {f"{path}.{key}"} | field_paths(item, f"{path}.{key}")}
    return set()


def interface():
    """Lines of "COMMAND FLAG" and "COMMAND .JSON.FIELD"."""
    first, second = RELEASED / "cortex-m3.snapshot", RELEASED / "rv32.snapshot"
    kernel = ROOT / "tests/system/kernels/threadx-gdb.snapshot"
    reports = {"report": [["--by-thread", first]], "threads": [[first], [kernel]],
               "timeline": [[first], [kernel]], "late": [[first], [kernel]],
               "diff": [[first, second]], "check": [["--max-misses", "9", first]]}
    names = re.findall(r"^  (\w+) ", rtgprof("--help").stdout.partition("Subcommands")[2], re.M)
    lines = set()
    for name in ["report"] + names:
        command = [] if name == "report" else [name]
        options = rtgprof(*command, "--help").stdout.partition("Options:")[2].partition("\n\n")[0]
        found = set(re.findall(r"^  (-\w)", options, re.M))
        found |= set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", options, re.M))
        for words in reports.get(name, []):
            found |= field_paths(rtgprof_json(*command, *words))
        lines |= {f"{name} {item}" for item in found}
    return lines


def test_flags_and_json_fields_are_all_still_there():
    promised = {f"{command} {item}"
                for command, *items in map(str.split, (RELEASED / "interface.txt").open())
                for item in items}
    assert len(promised) > 300 and promised - interface() == set()
