"""What the tests of the readers share."""
from pytest import approx

from product import rtgprof_json


def write(folder, data, name="trace"):
    (folder / name).write_bytes(data)
    return folder / name


def running_us(*words, key="name"):
    """The threads that ran, and for how long."""
    return {row[key]: approx(row["running_seconds"] * 1e6, abs=1e-3)
            for row in rtgprof_json("threads", *words)["threads"] if row["running_seconds"]}


def events(*words, kind=None):
    listed = rtgprof_json("timeline", *words)["events"]
    return [event for event in listed if kind in (None, event["kind"])]


def fields(rows, *keys):
    return [tuple(row.get(key) for key in keys) for row in rows]


def warnings(*words):
    return "\n".join(rtgprof_json(*words)["warnings"])


def called(*words):
    return {row["name"]: row for row in rtgprof_json(*words)["functions"] if row["calls"]}
