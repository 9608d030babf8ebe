"""Runs of a job with planted causes, and what `rtgprof late` says of them."""
from pytest import approx

from planting import BUS, us


def release(system, core):
    core.wake(system.control)
    core.begin(system.job)
    core.work(200, "control_step")


def finish(system, core):
    core.end(system.job)
    core.block()
    core.switch(system.idle)
    core.work(500)


def on_time(system, core, runs=3):
    for _ in range(runs):
        release(system, core)
        finish(system, core)


def inversion(system, core):
    core.wake(system.logger)
    core.take(BUS)
    core.work(50)
    release(system, core)
    core.wait_for(BUS, system.logger)
    core.switch(system.logger)
    core.work(100, "write_log")
    core.wake(system.telemetry)
    core.work(1200, "compress")
    core.block()
    core.switch(system.logger)
    core.work(100, "write_log")
    core.give(BUS)
    core.wake(system.control)
    core.take(BUS)
    core.give(BUS)


def storm(system, core):
    release(system, core)
    for _ in range(12):
        core.interrupt(21, 100, "uart_isr")
        core.work(1)


def slow_path(system, core):
    release(system, core)
    core.work(1200, "slow_path")


def preemption(system, core):
    release(system, core)
    core.wake(system.radio)
    core.work(1200, "compress")
    core.block()
    core.switch(system.control)


def plant(system, cause):
    core = system.core()
    on_time(system, core)
    cause(system, core)
    finish(system, core)
    on_time(system, core)
    return core


def only_job(system, *words):
    job, = system.json("late", *words)["jobs"]
    for run in filter(None, (job["worst"], job["overdue"], job["worst_recorded"])):
        assert sum(part["seconds"] for part in run["parts"]) == approx(run["response_seconds"])
    return job


def parts(run, *more):
    keys = ("kind", "thread", "function", *more)
    return {tuple(part[key] for key in keys): us(part["seconds"]) for part in run["parts"]}


def prose(system, *words):
    return " ".join(system.text("late", *words).stdout.split())
