"""profile_logf() from strict C, from C++ and in a debug build."""
import pytest
from emulator import image, run_to_end
from product import rtgprof_json

pytestmark = pytest.mark.heavy
LINES = ["none", "100%", "-1", "-5 65535", "a 0xff -0042", "1 2 3 4", "1 -2 3 -4 5", "5 -3 1",
         "1 -70000 5", "-5 ffff", "[   7]", "pump", "literal 2", "1.50", "1 -5000000000", "0x1234",
         "pump z -2.5 1099511627776 -5", "1", "2 pump", "made 2"]


def lines_in(*files):
    return [event["text"]
            for event in rtgprof_json("timeline", *files, "--events", "log")["events"]
            if event["kind"] == "log"]


@pytest.mark.parametrize("name, variant", [
    ("logging", "mps2-an385"), ("logging-c++", "mps2-an385"), ("logging", "mps2-an385-O0"),
    ("logging", "microbit-O0"), ("logging", "riscv-virt-O0")])
def test_a_snapshot_alone_and_memory_with_the_elf_give_printf_s_text(name, variant, tmp_path):
    elf = image(name, variant)
    run_to_end(elf, tmp_path)
    assert lines_in(tmp_path / "snapshot") == LINES
    assert lines_in(elf, tmp_path / "memory") == LINES
    # A literal with small integers is recorded as its address, in both languages.
    assert b"%c %#x %05d" not in (tmp_path / "memory").read_bytes()
    assert b"%c %#x %05d\0" in (tmp_path / "snapshot").read_bytes()
