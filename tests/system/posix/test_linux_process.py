"""Call counts, libraries, fork, waits, the server and the file."""
import os
import platform
import shlex
import socket
from pathlib import Path

import pytest
from pytest import approx

from linux import (PARANOID, SOURCES, Profile, both_samplers, build, environment, figures,
                   launcher_for, profile, shared_library)
from product import BUILD, by_name, rtgprof, rtgprof_json, run

CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()
ARGUMENT_TAKERS = "integers", "reals", "variadic", "structures", "vectors", "enclosing"


@pytest.fixture
def program():
    return build("process.c", "-pg")


@pytest.mark.parametrize("scenario", ["four-threads", "hundred-threads", "signalled"])
def test_call_counts_are_exact(tmp_path, program, scenario):
    found = profile(tmp_path, program, scenario)
    assert found.calls("leaf") == found.said["calls"] >= 2000000
    assert found.lost["arcs"] == 0
    assert sorted(os.listdir(tmp_path)) == ["snapshot"], "glibc's profiler wrote something"


def test_a_full_table_counts_what_it_loses(tmp_path, program):
    found = profile(tmp_path, program, "full-table")
    counted = sum(found.calls(name) for name in ("call_together", "call_leaf", "leaf"))
    assert found.lost["arcs"] > 0
    assert counted + found.lost["arcs"] == 400000 + 1 + 1000


@pytest.mark.parametrize("compiler, feature, options", [
    ("cc", "sse2", "-DVECTOR_BYTES=16 -O0 -no-pie"),
    ("cc", "sse2", "-DVECTOR_BYTES=16 -static"),
    ("cc", "sse2", "-DVECTOR_BYTES=16 -flto"),
    ("cc", "avx", "-DVECTOR_BYTES=32 -mavx -mfentry"),
    ("cc", "avx512f", "-DVECTOR_BYTES=64 -mavx512f"),
    ("clang", "avx", "-DVECTOR_BYTES=32 -mavx"),
])
def test_arguments_survive_mcount(tmp_path, compiler, feature, options):
    if feature not in CPU_FLAGS:
        pytest.skip(f"this CPU has no {feature}")
    found = profile(tmp_path, build("arguments.c", "-pg", *options.split(), compiler=compiler))
    assert [found.calls(name) for name in ARGUMENT_TAKERS] == [6] * 6
    assert found.seconds("compute") > 0.07


@pytest.mark.heavy
@pytest.mark.parametrize("compiler, option", [
    ("aarch64-linux-gnu-gcc", "-mbranch-protection=standard"),
    ("clang", "--target=aarch64-linux-gnu"),
])
def test_aarch64(tmp_path, compiler, option):
    emulator = () if platform.machine() == "aarch64" else ("qemu-aarch64", "-L",
                                                           "/usr/aarch64-linux-gnu")
    how = {"compiler": compiler, "prefix": BUILD / "aarch64"}
    found = profile(tmp_path, build("arguments.c", "-pg", "-DVECTOR_BYTES=16", option, **how),
                    launcher=emulator)
    assert [found.calls(name) for name in ARGUMENT_TAKERS] == [6] * 6
    assert found.seconds("compute") > 0.05
    found = profile(tmp_path, build("process.c", "-pg", option, **how), "four-threads",
                    launcher=emulator)
    names = {row["id"]: row["name"] for row in found.json["functions"]}
    assert ("call_leaf", "leaf", 4000000) in [
        (names.get(arc["caller"]), names[arc["callee"]], arc["calls"])
        for arc in found.json["arcs"]]


@both_samplers
def test_a_plugin_is_named_after_it_has_gone(tmp_path, program, sampler):
    shared_library(tmp_path / "libfirst.so")
    found = profile(tmp_path, program, "plugin", launcher=launcher_for(sampler))
    assert found.functions["library_step"]["module"] == "libfirst.so"
    assert found.calls("library_step") == 10
    assert found.seconds("library_step") > 0.06


def test_plugins_at_one_address_are_not_mistaken_for_each_other(tmp_path, program):
    shared_library(tmp_path / "libfirst.so")
    shared_library(tmp_path / "libsecond.so", "-Dlibrary_step=other_step")
    found = profile(tmp_path, program, "two-plugins")
    counts = found.calls("library_step"), found.calls("other_step")
    assert counts == ((0, 0) if "at the same addresses" in found.warnings else (10, 10))


@both_samplers
def test_a_child_has_a_profile_of_its_own_on_the_same_clock(tmp_path, program, sampler):
    said = figures(run(*launcher_for(sampler), program, "fork", cwd=tmp_path,
                       env=environment(PROFILE_FILE="%p.100%%")).stdout)
    files = [tmp_path / f"{said[role]:.0f}.100%" for role in ("parent", "child")]
    assert sorted(tmp_path.iterdir()) == sorted(files)
    parent, child = (Profile(program, file) for file in files)
    assert parent.seconds("in_parent") > 0.06 and "in_child" not in parent.functions
    assert child.seconds("in_child") > 0.06 and "leaf" not in child.functions
    timeline = rtgprof("timeline", program, *files).stdout
    assert timeline.index("child") < timeline.index("after") > timeline.index("before")
    assert "different runs" not in Profile(program, *files).warnings


def test_a_child_does_not_wait_for_the_loader_s_lock(tmp_path):
    program = build("fork_beside_loader.c", "-pg")
    said = figures(run(program, cwd=tmp_path, env=environment(PROFILE_FILE="%p")).stdout)
    assert Profile(program, tmp_path / f"{said['child']:.0f}").seconds("in_child") > 0.06


def test_a_plugin_that_holds_the_profiler_can_be_closed(tmp_path):
    # Without -Bsymbolic, its step() would be the C library's.
    plugin = build("app.c", "-pg", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-DALL_CODE")
    (tmp_path / "plugin.so").symlink_to(plugin)
    run("cc", SOURCES / "plugin_host.c", "-ldl", "-o", tmp_path / "host")
    assert profile(tmp_path, tmp_path / "host").calls("step") == 10


def test_a_child_leaves_its_parent_s_file_alone(tmp_path, program):
    found = profile(tmp_path, program, "fork")
    assert "in_child" not in found.functions and found.calls("in_parent") == 1
    assert not found.stderr


def test_late_names_the_mutex_its_holder_and_the_function(tmp_path, program):
    found = profile(tmp_path, program, "mutex", launcher=launcher_for("perf"))
    (job,) = rtgprof_json("late", *found.inputs)["jobs"]
    assert (job["name"], job["runs"], job["missed"]) == ("step", 1, 1)
    parts = job["worst"]["parts"]
    assert sum(part["seconds"] for part in parts) == approx(job["worst"]["response_seconds"],
                                                            rel=0.01)
    assert ("hog", "hog_the_bus") in [(part["thread"], part["function"]) for part in parts]
    assert "bus_lock" in rtgprof("late", *found.inputs).stdout


def test_a_job_counts_from_a_wake_up_only_if_no_other_wait_followed(tmp_path, program):
    found = profile(tmp_path, program, "releases")
    jobs = by_name(rtgprof_json("late", *found.inputs)["jobs"])
    assert jobs["after work"]["worst"]["response_seconds"] >= 0.1
    assert jobs["after poll"]["worst"]["response_seconds"] < 0.1


def test_threads_that_share_a_slot_do_not_mix_their_traced_calls(tmp_path):
    found = profile(tmp_path, build("sampling.c", "-finstrument-functions"), "crowd")
    assert "calls of (other threads) are left out" in found.warnings
    assert 250 <= found.calls("brief") <= 510


def test_system_scope_shows_a_neighbour_or_says_why_not(tmp_path, program):
    neighbour = shlex.join(["env", "-u", "PROFILE_FILE", "-u", "PROFILE_SCOPE",
                            str(build("sampling.c", "-pg")), "masked"])
    settings = {"PROFILE_SCOPE": "system", "NEIGHBOUR": neighbour}
    if PARANOID > 0:
        found = profile(tmp_path, program, "neighbour", launcher=launcher_for("unprivileged"),
                        **settings)
        assert "PROFILE_SCOPE=system was refused" in found.warnings
    found = profile(tmp_path, program, "neighbour", launcher=launcher_for("perf"), **settings)
    (tmp_path / "snapshot").unlink()
    if "refused" in found.warnings or "no room" in found.warnings:
        pytest.skip(found.warnings)
    assert [row for row in found.json["threads"]
            if row["name"] == "latecomer" and row["process_id"] == found.said["neighbour"]
            and row["running_seconds"] > 0.13 and row["resident_bytes"] > 100000]


def test_the_profiler_s_threads_do_not_keep_a_process_alive(tmp_path, program):
    assert profile(tmp_path, program, "main-leaves").calls("in_child") == 1


@both_samplers
@pytest.mark.parametrize("scenario", ["closed-streams", "clock-before-start", "reset-handlers"])
def test_what_a_program_may_count_on(tmp_path, program, scenario, sampler):
    run(*launcher_for(sampler), program, scenario, cwd=tmp_path,
        env=environment(PROFILE_TFTP_PORT=0))


@pytest.mark.parametrize("scenario", ["daemon", "bad-arguments"])
def test_the_program_runs_on(tmp_path, program, scenario):
    run(program, scenario, cwd=tmp_path, env=environment())
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("settings, complaint", [
    ({"PROFILE_TFTP_PORT": "70000"}, "not a number from 0 to 65535"),
    ({"PROFILE_TFTP_PORT": "0", "PROFILE_TFTP_ADDR": "nowhere"}, "numeric addresses"),
    ({"PROFILE_SAMPLER": "fast"}, "not auto or timers"),
])
def test_a_bad_setting_is_named_and_costs_no_profile(tmp_path, program, settings, complaint):
    found = profile(tmp_path, program, "briefly", **settings)
    assert complaint in found.stderr and found.calls("leaf") == 10


def test_a_busy_port_costs_only_tftp(tmp_path, program):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        found = profile(tmp_path, program, "briefly", PROFILE_TFTP_PORT=taken.getsockname()[1])
    assert "in use" in found.stderr and found.calls("leaf") == 10


@pytest.mark.parametrize("name, cause", [("no/such", "No such file"), (".", "Is a directory")])
def test_a_file_that_cannot_be_written(tmp_path, program, name, cause):
    result = run(program, "briefly", cwd=tmp_path, env=environment(PROFILE_FILE=name))
    assert name in result.stderr and cause in result.stderr
    assert not os.listdir(tmp_path)
