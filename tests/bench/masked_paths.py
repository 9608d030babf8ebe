"""The longest path from masking interrupts to unmasking them, read from Thumb-2 code.

Every branch is taken both ways, so the answer holds for any input. A loop is an error.
"""
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

CONDITION = "(eq|ne|cs|cc|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
LONGEST_FOLLOWED = 400


class Instruction(NamedTuple):
    function: str
    mnemonic: str
    operands: str
    following: int


def disassemble(elf: Path) -> dict[int, Instruction]:
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", elf], text=True)
    code, function = {}, ""
    for line in listing.splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(.+)>:", line):
            function = label[1]
        elif found := re.match(r" *([0-9a-f]+):\t([0-9a-f ]+)\t(\w+)\S*\t?(.*)", line):
            address = int(found[1], 16)
            size = len(found[2].replace(" ", "")) // 2
            code[address] = Instruction(function, found[3], found[4], address + size)
    return code


def successors(instruction: Instruction,
               returns: tuple[int, ...]) -> list[tuple[int, tuple[int, ...]]]:
    """Where control may go next, each with its stack of return addresses."""
    function, mnemonic, operands, following = instruction
    onward = [(following, returns)]
    if branch := re.fullmatch(f"(cbn?z|b|bl){CONDITION}", mnemonic):
        target = int(operands.split(" <")[0].split()[-1], 16)
        taken = (target, returns + (following,) if branch[1] == "bl" else returns)
        return [taken] + (onward if branch[2] or branch[1].startswith("cb") else [])
    leave = re.fullmatch(f"(bx|pop|ldmia|ldr){CONDITION}", mnemonic)
    if leave and re.search(r"^lr$|pc}|^pc, \[sp\]", operands) and returns:
        return [(returns[-1], returns[:-1])] + (onward if leave[2] else [])
    if re.match("bx|blx|tb[bh]", mnemonic) or re.search(r"pc}|^pc,", operands):
        raise ValueError(f"{function}: cannot follow `{mnemonic} {operands}` while masked")
    return onward


def longest_from(code: dict[int, Instruction], start: int) -> int:
    """Counts the instructions after the `cpsid`, the `msr` that ends the stretch included."""
    longest = 0
    paths: set[tuple[int, tuple[int, ...], int]] = {(code[start].following, (), 1)}
    while paths:
        longest += 1
        if longest > LONGEST_FOLLOWED:
            raise ValueError(f"{code[start].function}: a loop while interrupts are masked")
        continued = set()
        for address, returns, depth in paths:
            instruction = code[address]
            depth += instruction.mnemonic == "cpsid"
            depth -= instruction.mnemonic == "msr" and instruction.operands.startswith("PRIMASK")
            if depth:
                continued |= {(*step, depth) for step in successors(instruction, returns)}
        paths = continued
    return longest


def masked_stretches(elf: Path) -> dict[str, int]:
    """The longest stretch that begins in each function."""
    code = disassemble(elf)
    stretches: dict[str, int] = {}
    for address, instruction in code.items():
        if instruction.mnemonic == "cpsid":
            name = instruction.function
            stretches[name] = max(stretches.get(name, 0), longest_from(code, address))
    return stretches
