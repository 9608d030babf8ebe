"""The library as a debug build makes it, and as clang does."""
import pytest
from emulator import image, run_to_end
from product import ROOT, by_name, run
from profiles import report_of

pytestmark = pytest.mark.heavy
SOURCES = [path for pattern in (ROOT / "target/sources.txt").read_text().split()
           for path in ROOT.glob(pattern)]


@pytest.mark.parametrize("board", ["mps2-an385", "microbit", "riscv-virt"])
def test_a_build_without_optimisation_samples_and_counts(board, tmp_path):
    elf = image("places", f"{board}-O0")
    run_to_end(elf, tmp_path)
    functions = by_name(report_of(elf, tmp_path)["functions"])
    for name in "in_flash", "in_second_bank", "in_ram":
        assert functions[name]["calls"] == 250
        # The sampler's own time stretches the work.
        assert 0.95 < functions[name]["self_seconds"] / 0.25 < 1.25


@pytest.mark.parametrize("target", ["thumbv6m-none-eabi", "thumbv7m-none-eabi", "riscv32"])
def test_clang_compiles_it_without_a_warning(target, tmp_path):
    flags = [f"--target={target}", "-ffreestanding", "-Wall", "-Wextra", "-Werror", "-c",
             f"-I{ROOT}/target/include", f"-I{ROOT}/target/compat"]
    run("clang", *flags, "-std=gnu11", *SOURCES, cwd=tmp_path)
    for language in ["-std=c99"], ["-xc++", "-std=c++11"]:
        run("clang", *flags, "-Wpedantic", *language, ROOT / "tests/programs/firmware/log_lines.c",
            cwd=tmp_path)
