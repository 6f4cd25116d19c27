"""`cieq holds` on a 10-column CSV, from start to finish, beside Desbordante's FD verifier.

    python -m benchmarks.holds [--peer PYTHON] [--rows N] [--repeats N]

PYTHON is an interpreter that has `desbordante`. Processor time is shown as well as wall time,
since it varies less on a busy machine.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

TABLE = """
SELECT i AS id, hash(i, 1) % 50000 AS zip, 'city' || hash(i, 1) % 50000 % 9000 AS city,
       hash(2 * i) % 50 AS shop, hash(3 * i + 1) % 20 AS item, hash(5 * i + 2) % 100 AS day,
       'name' || hash(7 * i + 3) % 200000 AS name, hash(11 * i + 4) % 1000 AS clerk,
       hash(13 * i + 5) % 100000 / 100 AS price, hash(17 * i + 6) % 2 AS paid
FROM range({rows}) t(i)"""
STATEMENTS = [
    "zip -> city",
    "name -> city",
    "id -> city",
    "day ->> shop | item",
    "shop _||_ item | day",
    "name _||_ clerk | zip",  # nearly every row is a cell of its own
    "shop _||_ item | name",  # the same, in 200,000 small groups
    "id _||_ name | paid",  # the same, in two large groups
    "shop _||_ item | id",  # every row is a group of its own
]
PEER = """
import sys, desbordante
verifier = desbordante.fd_verification.algorithms.Default()
verifier.load_data(table=(sys.argv[1], ",", True))
verifier.execute(lhs_indices=[1], rhs_indices=[2])
sys.exit(not verifier.fd_holds())
"""


class Run(NamedTuple):
    wall: float
    processor: float
    megabytes: int
    holds: bool


def measure(*command: object) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in (0, 1):
        sys.exit(f"{command} ended with {code}")
    seconds = time.perf_counter() - start
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, not code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("statements", nargs="*", default=STATEMENTS)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "sales.csv")
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.sql(TABLE.format(rows=options.rows)).write_csv(str(path))
        runs = {statement: [] for statement in options.statements}
        for statement in options.statements * options.repeats:
            runs[statement].append(measure(sys.executable, "-m", "cieq", "holds", path, statement))
        if options.peer:
            runs["Desbordante: zip -> city"] = [measure(options.peer, "-c", PEER, path)]
    first = min(runs[options.statements[0]])
    for label, run in ((label, min(own)) for label, own in runs.items()):
        print(
            f"{label:<26}{'holds' if run.holds else 'fails'}"
            f"  wall {run.wall:6.2f} s {run.wall / first.wall:5.1f}×"
            f"  processor {run.processor:6.2f} s {run.processor / first.processor:5.1f}×"
            f"  {run.megabytes:5} MB"
        )


if __name__ == "__main__":
    main()
