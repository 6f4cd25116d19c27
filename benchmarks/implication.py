"""`cieq check` beside PSITIP, on the probabilistic goals of the shared problem files.

    python -m benchmarks.implication [NAME…] [--plot FILE.svg]

Our time is the `seconds` of each result: search, shrinking and the kernel's check.
"""

import argparse
import compileall
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter
from typing import NamedTuple

import cieq
from benchmarks import psitip

PROBLEMS = Path(os.environ.get("CIEQ_SHARED", "../shared")) / "problems"
FAMILIES = ["lifted", "cycles", "graphs", "schemas"]
_GIVE_UP = 3  # timeouts at one size, after which PSITIP gets no larger goal of the family


class Timing(NamedTuple):
    size: int
    implied: bool
    ours: float
    theirs: float | None
    their_answer: bool | None


def timings(name, peer):
    results = [r for r in cieq.check(PROBLEMS / f"{name}.cieq") if r.semantics == "probabilistic"]
    if any(r.verdict != r.expected for r in results):
        sys.exit(f"{name}: a goal is not decided as expected")
    timeouts = defaultdict(int)
    for result in sorted(results, key=lambda r: len(r.problem.variables.all)):
        size, question = len(result.problem.variables.all), result.question
        hopeless = any(n >= _GIVE_UP for smaller, n in timeouts.items() if smaller < size)
        answer = None if hopeless else peer.implies(question.premises, question.goal)
        timeouts[size] += answer is None
        theirs, seconds = answer or (None, None)
        yield Timing(size, bool(result), result.seconds, seconds, theirs)


def report(label, rows):
    both = [row for row in rows if row.theirs]
    ours, theirs = (
        geometric_mean(times) for times in zip(*[row[2:4] for row in both], strict=True)
    )
    wrong = sum(row.their_answer != row.implied for row in both)
    print(
        f"{label:<16} {len(both):>3} of {len(rows):>3} goals   cieq {ours * 1e3:6.2f} ms   "
        f"PSITIP {theirs * 1e3:7.1f} ms ({wrong} wrong)   {theirs / ours:5.1f}×"
    )


def whole_process():
    compileall.compile_dir(Path(cieq.__file__).parent, quiet=1)  # as pip does when it installs
    example = Path(__file__).parents[1] / "examples" / "studeny.cieq"
    _, question = next(cieq.parse(example).questions())
    runs = {
        "cieq": ([Path(sys.executable).with_name("cieq"), "check", example], ""),
        "PSITIP": (psitip.command(), psitip.line(question.premises, question.goal)),
    }
    seconds = defaultdict(list)
    for _ in range(9):
        for name, (command, text) in runs.items():
            start = perf_counter()
            subprocess.run(command, input=text, text=True, check=True, capture_output=True)
            seconds[name].append(perf_counter() - start)
    ours, theirs = map(median, seconds.values())
    print(f"whole process    cieq {ours:.3f} s   PSITIP {theirs:.3f} s   {theirs / ours:.1f}×")


def plot(families, path):
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, len(families), figsize=(11, 3), sharey=True, squeeze=False)
    for panel, (name, rows) in zip(panels[0], families.items(), strict=True):
        for label, column in (("cieq", 2), ("PSITIP", 3)):
            by_size = defaultdict(list)
            for row in rows:
                if row[column]:
                    by_size[row.size].append(row[column])
            panel.loglog(
                list(by_size), list(map(geometric_mean, by_size.values())), "o-", label=label
            )
        panel.set(title=name, xlabel="variables")
        panel.set_xticks([5, 10, 50, 200], labels=[5, 10, 50, 200])
        panel.minorticks_off()
    panels[0, 0].set_ylabel("seconds a goal")
    panels[0, 0].legend()
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["four", *FAMILIES, "process"])
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    with psitip.Psitip() as peer:
        measured = {n: list(timings(n, peer)) for n in arguments.names if n != "process"}
    for name, rows in measured.items():
        report(name, rows)
        report("  proofs alone", [row for row in rows if row.implied])
    families = {name: rows for name, rows in measured.items() if name in FAMILIES}
    if families:
        report("the families", [row for rows in families.values() for row in rows])
    if "process" in arguments.names:
        whole_process()
    if arguments.plot:
        plot(families, arguments.plot)


if __name__ == "__main__":
    main()
