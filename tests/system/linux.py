"""Builds programs against the library as users do, runs them, and reads their profiles."""
import contextlib
import functools
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from product import BUILD, ROOT, by_name, rtgprof_json, run

SOURCES = ROOT / "tests" / "programs" / "posix"
PROGRAMS = tempfile.TemporaryDirectory(prefix="rtgprof-")
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def library_flags(prefix=BUILD):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    return shlex.split(run("pkg-config", "--cflags", "--libs", "rtgprof", env=environment).stdout)


@functools.cache
def build(source, *options, compiler="cc", prefix=BUILD):
    program = Path(tempfile.mkdtemp(dir=PROGRAMS.name)) / Path(source).stem
    run(compiler, "-O2", "-g", "-D_GNU_SOURCE", SOURCES / source, *options, *library_flags(prefix),
        "-o", program)
    return program


def shared_library(path, *options):
    run("cc", "-O2", "-pg", "-shared", "-fPIC", f"-I{BUILD}/include", SOURCES / "library.c",
        *options, "-o", path)


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("PROFILE_", "QPROF_"))}
    return {**inherited, "PROFILE_TFTP_PORT": "off",
            **{name: str(value) for name, value in settings.items()}}


def figures(text):
    pairs = (line.split() for line in text.splitlines())
    return {pair[0]: float(pair[1]) for pair in pairs if len(pair) == 2}


class Profile:
    def __init__(self, program, *snapshots):
        self.inputs = (program, *snapshots)
        self.json = rtgprof_json(*self.inputs)
        self.functions = by_name(self.json["functions"])
        self.threads = by_name(self.json["threads"])
        self.warnings = " ".join(self.json["warnings"])
        self.lost = self.json["lost"]

    def seconds(self, name):
        return self.functions[name]["self_seconds"] if name in self.functions else 0

    def calls(self, name):
        return self.functions[name]["calls"] if name in self.functions else 0


def profile(folder, program, *words, launcher=(), **settings):
    """Runs the program to its end. `said` holds the figures that it printed."""
    result = run(*launcher, program, *words, cwd=folder, input="",
                 env=environment(PROFILE_FILE="snapshot", **settings))
    found = Profile(program, folder / "snapshot")
    found.said, found.stderr = figures(result.stdout), result.stderr
    return found


@contextlib.contextmanager
def running(*words, cwd=None, **settings):
    """Yields the process once it says "ready", with what it said before and its TFTP port."""
    with subprocess.Popen(words, env=environment(PROFILE_TFTP_PORT=0, **settings), cwd=cwd,
                          text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            process.port = int(process.stderr.readline().rpartition(":")[2])
            lines = []
            for line in process.stdout:
                if line == "ready\n":
                    break
                lines.append(line)
            process.said = figures("".join(lines))
            yield process
        finally:
            process.kill()


@functools.cache
def has_perf(*launcher):
    found = profile(Path(tempfile.mkdtemp(dir=PROGRAMS.name)), build("process.c", "-pg"),
                    "briefly", launcher=launcher)
    return "perf_event_open" not in found.warnings


def launcher_for(sampler):
    """The words that make a program sample in one of its three ways."""
    if sampler == "timers":
        return (build("without_perf.c"),)
    root = os.geteuid() == 0
    words = ("setpriv", "--bounding-set=-all") if root and sampler == "unprivileged" else ()
    # Where the kernel's setting alone decides, a refusal is the library's fault.
    confined = "Seccomp:\t0" not in Path("/proc/self/status").read_text()
    if (PARANOID > 2 or confined) and not has_perf(*words):
        pytest.skip("perf_event_open is not permitted here")
    assert has_perf(*words)
    return words


each_sampler = pytest.mark.parametrize("sampler", ["perf", "unprivileged", "timers"])
both_samplers = pytest.mark.parametrize("sampler", ["perf", "timers"])
