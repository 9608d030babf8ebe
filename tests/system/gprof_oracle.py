"""Comparing our text with GNU gprof's."""
import difflib
import itertools

import pytest
from product import rtgprof, run

needs_gprof = pytest.mark.skipif(" 2.40" not in run("gprof", "--version").stdout,
                                 reason="the text is that of GNU gprof 2.40, and this is another")

LAYOUTS = [options.split() for options in [
    "", "-p", "-q", "-P", "-Q", "-B", "-z", "-D", "-T", "-T -z", "-w 30", "-w200 -L",
    "--no-demangle"]]


def assert_same(gprof, *words, **options):
    theirs = run(gprof, "-b", *words, **options).stdout
    ours = rtgprof("-b", *words, **options).stdout
    if ours != theirs:
        difference = difflib.unified_diff(theirs.splitlines(), ours.splitlines(), "gprof", "ours")
        pytest.fail("\n".join([" ".join(map(str, words)), *itertools.islice(difference, 30)]))
    return ours
