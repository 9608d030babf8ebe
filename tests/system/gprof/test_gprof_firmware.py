"""-l and -c on firmware."""
import pytest
from gmon_cases import HEADER, at, build, call, function, functions, histogram
from product import by_name, rtgprof_json, run

SOURCE = """\
volatile int v;
#define EIGHT v++; v--; v++; v--; v++; v--; v++; v--;
static inline __attribute__((always_inline)) void inlined(void) { v ^= 4; }
void discarded(void)
{
    EIGHT
    inlined();
    EIGHT
    EIGHT
}
void twin(void)
{
    v = 1;
    v = 2;
}
void first(void)
{
    v = 3;
    v = 4;
}
void second(void)
{
    v = 5;
    inlined();
}
void discarded_too(void) { EIGHT }
"""
LINES = {"first": set(range(17, 21)), "second": set(range(22, 26)), "inlined": {3}}


@pytest.mark.parametrize("vectors", [0, 16])
@pytest.mark.parametrize("flags", ["-O0 -gdwarf-4", "-O0 -gdwarf-5", "-O2 -gdwarf-5"])
def test_lines_at_address_zero_are_not_those_of_discarded_functions(tmp_path, flags, vectors):
    (tmp_path / "app.c").write_text(SOURCE)
    (tmp_path / "app.ld").write_text(f"""SECTIONS {{
        .text 0 : {{ . += {vectors}; KEEP(*(.text.first)) KEEP(*(.text.second)) *(.text*) }}
        .bss 0x20000000 : {{ *(.bss*) }} }}""")
    run("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", *flags.split(), "-ffunction-sections",
        "-nostdlib", "-Tapp.ld", "-Wl,--gc-sections", "app.c", cwd=tmp_path)
    (tmp_path / "gmon.out").write_bytes(
        HEADER + histogram(dict.fromkeys(range(0, 256, 2), 1), 0, 256))
    seen = {}
    for row in rtgprof_json("-l", cwd=tmp_path)["functions"]:
        if not row["name"].startswith("<"):
            assert row["file"] == str(tmp_path / "app.c")
            seen.setdefault(row["name"].split()[0], set()).add(row["line"])
    assert seen.keys() == LINES.keys()
    assert all(seen[name] <= LINES[name] for name in LINES) and {18, 19} <= seen["first"]
    rows = by_name(rtgprof_json(cwd=tmp_path)["functions"])
    assert rows["first"]["address"] == vectors and rows["first"]["line"] in (17, 18)


def test_static_call_graph_in_thumb_2(tmp_path):
    code = (functions("back") + function("main", code="bl back\nnop\nbl ahead\nbl __gnu_mcount_nc")
            + function("ahead", code="bl profile_view") + functions("profile_view __gnu_mcount_nc"))
    report = rtgprof_json("-c", *build(tmp_path, code, histogram({at(2): 50}) + call(1, 2, 3)))
    names = {row["id"]: row["name"] for row in report["functions"]}
    calls = {(names[arc["caller"]], names[arc["callee"]]): arc["calls"] for arc in report["arcs"]}
    assert calls == {("main", "back"): 0, ("main", "ahead"): 3, ("ahead", "profile_view"): 0}
