"""call_cost.py RTGPROF FOLDER FLAG...: a call's cost, beside glibc's and uftrace's.

Each figure is the least of several runs, in CPU time of the profiled process, less that of a plain
call. The process that uftrace runs beside it to write its files is not counted.
"""
import json
import os
import subprocess
import sys
from pathlib import Path

RUNS = 5
COUNTED_ROUNDS = 100_000
TRACED_ROUNDS = 20_000
SOURCE = Path(__file__).with_suffix(".c")


def output(folder: Path, *words: object, **settings: str) -> str:
    result = subprocess.run([str(word) for word in words], cwd=folder, capture_output=True,
                            text=True, env={**os.environ, "PROFILE_TFTP_PORT": "off", **settings})
    if result.returncode:
        sys.exit(f"{words[0]} failed with status {result.returncode}: {result.stderr}")
    return result.stdout


def main() -> None:
    rtgprof, folder = (Path(word).resolve() for word in sys.argv[1:3])
    ours = ["-DWITH_RTGPROF", *sys.argv[3:]]
    builds: dict[str, list[str]] = {
        "plain": [], "glibc": ["-pg"], "counted": ["-pg", *ours],
        "uftrace": ["-finstrument-functions"], "traced": ["-finstrument-functions", *ours]}
    folder.mkdir(parents=True, exist_ok=True)
    for name, flags in builds.items():
        output(Path(), "cc", "-O2", "-pthread", SOURCE, *flags, "-o", folder / name)

    def cost(*words: object, **settings: str) -> float:
        return min(float(output(folder, *words, **settings)) for _ in range(RUNS))

    def share_counted(program: str, file: str, calls: int) -> float:
        functions = json.loads(output(folder, rtgprof, "--json", program, file))["functions"]
        return float(sum(row["calls"] for row in functions if row["name"] == "leaf")) / calls

    plain = cost("./plain", 1, COUNTED_ROUNDS)
    for threads in 1, 4:
        rounds = COUNTED_ROUNDS // threads
        mine = cost("./counted", threads, rounds, PROFILE_FILE="snapshot") - plain
        theirs = cost("./glibc", threads, rounds) - plain
        print(f"counted call, {threads} at once: rtgprof {mine:.1f} ns, glibc {theirs:.1f} ns, "
              f"ratio {mine / theirs:.2f} (aim: 1); calls counted: "
              f"{share_counted('counted', 'snapshot', 100 * COUNTED_ROUNDS):.2%} and "
              f"{share_counted('glibc', 'gmon.out', 100 * COUNTED_ROUNDS):.2%}")
    mine = cost("./traced", 1, TRACED_ROUNDS) - plain
    theirs = cost("uftrace", "record", "--no-libcall", "./uftrace", 1, TRACED_ROUNDS) - plain
    print(f"traced call: rtgprof {mine:.1f} ns, uftrace {theirs:.1f} ns, "
          f"ratio {mine / theirs:.2f} (aim: 0.5)")
    output(folder, "rm", "-rf", "uftrace.data", "uftrace.data.old")


if __name__ == "__main__":
    main()
