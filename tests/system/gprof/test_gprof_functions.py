"""What a function is, and which line an address is on, as other compilers write their ELF files."""
import struct

import pytest
from gmon_cases import BASE, HEADER, at, build, flat_rows, function, functions, histogram, link
from product import by_name, rtgprof, rtgprof_json, run

DATA = 0x100


def flat(files, *flags):
    return {name: seconds for name, (seconds, _) in
            flat_rows(rtgprof("-b", "-p", *flags, *files).stdout).items()}


def label(name, typed=False, local=True):
    return ("" if local else f'.globl "{name}"\n') + f'.type "{name}",%function\n' * typed + \
        f'"{name}":\n'


@pytest.mark.parametrize("inner", [
    label("??parse_0", typed=True), label("$C$L1", typed=True), label("again", typed=True),
    label("again"), label("again", local=False), label("parse.again")])
def test_label_inside_a_sized_function_is_part_of_it(tmp_path, inner):
    code = function("parse", code=".space 16\n" + inner) + function("end")
    files = build(tmp_path, code, histogram({at(0, 4): 100, at(0, 40): 500}))
    assert flat(files) == {"parse": 6}
    listing = tmp_path / "symbols"
    listing.write_text(run("arm-none-eabi-nm", "-S", files[0]).stdout)
    assert flat(files, "-S", listing) == {"parse": 6}


def test_sized_function_inside_another_keeps_its_row(tmp_path):
    code = function("subtract", code=".space 16\n" + function("add", size=48))
    files = build(tmp_path, code, histogram({at(0, 4): 100, at(0, 40): 500}))
    assert flat(files) == {"subtract": 1, "add": 5}


@pytest.mark.parametrize("real", [{}, {"local": True}, {"typed": False}])
def test_sized_symbol_beats_an_alias_without_a_size(tmp_path, real):
    code = (label("ADC", typed=True, local=False) + label("UART0", typed=True, local=False)
            + function("_unexpected", **real))
    assert flat(build(tmp_path, code, histogram({at(0): 100}))) == {"_unexpected": 1}


def test_dotted_label_has_a_row_only_outside_every_function(tmp_path):
    code = (function("tiny") + label("fir.loop") + ".space 64\n"
            + label("unsized", local=False) + ".space 32\n" + label("unsized.loop") + ".space 32\n")
    files = build(tmp_path, code, histogram({at(1): 100, at(2, 40): 200}))
    assert flat(files) == {"fir.loop": 1, "unsized": 2}


def test_labels_in_functions_that_have_no_size(tmp_path):
    code = "".join(label(name, typed=True, local=local) + ".space 32\n" for name, local in [
        ("parse", False), ("$C$L1", True), ("filter", True), ("$C$L2", True)])
    files = build(tmp_path, code, histogram({at(0, 40): 100, at(1, 40): 200}))
    assert flat(files) == {"parse": 1, "filter": 2}


@pytest.mark.parametrize("local", [False, True])
def test_untyped_code_among_data(tmp_path, local):
    code = (function("main") + ".data\n" + label("_sdata", local=False)
            + label("ram_copy", local=local) + ".space 32\n"
            + ".type table,%object\ntable: .space 32\n.size table,32\n")
    files = build(tmp_path, code, histogram({DATA + 8: 300, DATA + 40: 100}, low=0))
    assert flat(files) == {"ram_copy": 3, "<outside any function>": 1}


def test_calls_that_clang_inlined_at_link_time_are_not_their_host_s(tmp_path):
    (tmp_path / "leaf.c").write_text("int leaf(int x) { return x * 3 + 1; }")
    (tmp_path / "main.c").write_text("""int leaf(int); volatile int v;
        __attribute__((noinline)) void work(void) { for (int i = 0; i < 10; i++) v = leaf(v); }
        int main(void) { for (int i = 0; i < 1000; i++) work(); return leaf(v) & 0; }""")
    run("clang", "-O2", "-pg", "-flto", "main.c", "leaf.c", cwd=tmp_path)
    run("./a.out", cwd=tmp_path)
    found = rtgprof_json(cwd=tmp_path)
    assert by_name(found["functions"])["work"]["calls"] == 1000
    assert "clang -flto inlined" in " ".join(found["warnings"])


def debug_sections(sequences, source="net.c", folder="/src"):
    """One DWARF 3 unit, from sequences of ([(offset, line)...], end offset)."""
    def set_address(offset):
        return b"\0\5\2" + struct.pack("<I", BASE + offset)

    def sized(data):
        return struct.pack("<I", len(data)) + data

    program = b""
    for rows, end in sequences:
        for (offset, line), (_, before) in zip(rows, [(0, 1), *rows]):
            program += set_address(offset) + bytes([3, line - before, 1])
        program += set_address(end) + b"\0\1\1"
    head = (bytes([1, 1, 251, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0])
            + source.encode() + bytes(5))
    unit = struct.pack("<HIBB", 3, 0, 4, 1) + f"{source}\0{folder}\0".encode() + bytes(4)
    sections = {"abbrev": bytes([1, 0x11, 0, 3, 8, 0x1b, 8, 0x10, 6, 0, 0, 0]), "info": sized(unit),
                "line": sized(struct.pack("<H", 3) + sized(head) + program)}
    return "".join(f".section .debug_{name}\n.byte {','.join(map(str, data))}\n"
                   for name, data in sections.items())


def lines(files):
    return {(row["name"].split()[0], row["line"]): row["self_seconds"]
            for row in rtgprof_json("-l", *files)["functions"] if row["self_seconds"]}


SECOND = [(64, 50), (72, 51), (80, 52)], 128


@pytest.mark.parametrize("sequences", [
    [([(0, 10), (16, 11)], 72), SECOND, ([(128, 60)], 192)],
    [([(0, 10), (16, 11), (128, 60)], 192), SECOND],
    [([(0, 10), (16, 11)], 64), ([(8, 30)], 76), SECOND, ([(128, 60)], 192)],
], ids=["ends-inside-the-next", "around-another", "begins-inside-a-function"])
def test_overlapping_line_sequences(tmp_path, sequences):
    samples = {at(0, 20): 100, at(1, 2): 200, at(1, 10): 300, at(1, 20): 400, at(2): 500}
    files = build(tmp_path, functions("first second third") + debug_sections(sequences),
                  histogram(samples))
    assert lines(files) == {("first", 11): 1, ("second", 50): 2, ("second", 51): 3,
                            ("second", 52): 4, ("third", 60): 5}


@pytest.mark.parametrize("source, folder, path", [
    (r"C:\work\src\net.c", r"D:\build", "C:/work/src/net.c"),
    (r"..\src\net.c", "C:\\work\\", "C:/work/../src/net.c"),
    (r"\\server\src\net.c", r"C:\work", "//server/src/net.c"),
    ("c:/work/net.c", "c:/build", "c:/work/net.c")])
def test_file_names_from_windows(tmp_path, source, folder, path):
    debug = debug_sections([([(0, 10)], 64)], source, folder)
    files = build(tmp_path, function("first") + debug, histogram({at(0): 100}))
    assert rtgprof_json(*files)["functions"][0]["file"] == path
    assert list(flat(files, "-l")) == ["first (net.c:10 @ 1000)"]
    assert flat_rows(rtgprof("-b", "-pnet.c", *files).stdout) == {"first": (1, 0)}


@pytest.mark.parametrize("packing", ["zlib", "zlib-gnu", "zstd"])
def test_packed_debug_sections(tmp_path, packing):
    rows = [(offset, 10 + offset // 2) for offset in range(0, 64, 2)]
    elf = link(tmp_path, function("first") + debug_sections([(rows, 64)], "n" * 200 + ".c"))
    packed = tmp_path / "packed.elf"
    run("objcopy", "-Ielf32-little", f"--compress-debug-sections={packing}", elf, packed)
    assert b"n" * 200 not in packed.read_bytes()
    (tmp_path / "gmon").write_bytes(HEADER + histogram({at(0, 20): 100}))
    assert lines([packed, tmp_path / "gmon"]) == {("first", 20): 1}
