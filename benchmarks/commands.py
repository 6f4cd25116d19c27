"""The time of every command and of its Python call, on a usual input and on one ten times larger.

    python -m benchmarks.commands [COMMAND ...]

Times are processor seconds. A command's includes start-up. A call's is that of its second run.
`explore` reads no input, so its two rows are the same; benchmarks.explore has its larger runs.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path
from time import process_time

import cieq

LIBRARIES = {"duckdb", "highspy", "lark", "numpy", "pandas", "pygraphviz", "sympy", "z3"}
SCHEMA = """
[entities.P]
table = "person.csv"
key = "id"
attributes = ["age", "town"]
[entities.F]
table = "film.csv"
key = "id"
attributes = ["genre"]
[links.Saw]
table = "saw.csv"
entities = ["P", "F"]
columns = ["person", "film"]
"""
# command: (its arguments, the same from Python)
JOBS = {
    "check": ("goals.cieq", lambda: cieq.check("goals.cieq")),
    "verify": ("goals.jsonl", lambda: cieq.verify("goals.jsonl")),
    "obtain": ("rows.csv rows.cieq", lambda: cieq.obtain("rows.csv", "rows.cieq")),
    "theorem10": ("studeny.cieq", lambda: cieq.theorem10("studeny.cieq", "A _||_ B")),
    "closure": ("chain.cieq", lambda: cieq.closure("chain.cieq")),
    "cover": ("schema.cieq", lambda: cieq.cover("schema.cieq")),
    "compare": ("schema.cieq other.cieq", lambda: cieq.compare("schema.cieq", "other.cieq")),
    "design": ("schema.cieq", lambda: cieq.design("schema.cieq")),
    "explore": ("--variables 3", lambda: cieq.atlas(3)),
    "holds": ("person.csv id->town age⊥town", lambda: cieq.holds("person.csv", "age ⊥ town")),
    "frequency": ("films.toml Saw(P,F)=T", lambda: cieq.frequency("films.toml", "Saw(P, F) = T")),
    "learn": ("films.toml", lambda: cieq.learn("films.toml")),
    "infer": ("net.bif -g X5=a", lambda: cieq.load_network("net.bif").marginals({"X5": "a"})),
    "sql": ("net.bif X9", lambda: cieq.network_sql(cieq.load_network("net.bif"), ["X9"])),
    "draw": ("net.bif", lambda: cieq.draw("net.bif").svg),
}


def write(name, lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_table(name, header, rows):
    write(name, [header, *(",".join(map(str, row)) for row in rows)])


def write_inputs(scale):
    """The files that JOBS name, in the current folder."""
    draw, n = random.Random(0), 10 * scale

    def some(k, top=n):
        return [f"X{v}" for v in draw.sample(range(top), k)]

    parents = {f"X{v}": [f"X{u}" for u in range(max(0, v - 4), v)][::2] for v in range(3 * n)}
    edges = "; ".join(f"{u} -> X{v}" for v in range(n) for u in parents[f"X{v}"])
    goals = ("query {} _||_ {} | {}, {}".format(*some(4)) for _ in range(n))
    write("goals.cieq", [f"given dag {{ {edges} }}", *goals])
    Path("goals.jsonl").write_text(run("check goals.cieq --json")[0].stdout, encoding="utf-8")
    write("chain.cieq", [f"given dag {{ {' -> '.join(some(4 * scale))} }}"])
    declared = f"variables X0, ..., X{n - 1}"
    fds = ["given {}, {} -> {}".format(*some(3)) for _ in range(n)]
    write("schema.cieq", [declared, *fds])
    write("other.cieq", [declared, *fds[:0:-1]])
    write_table("rows.csv", "A,B,C", product(range(2), range(3), range(2 * scale)))
    write("rows.cieq", ["given A _||_ B | C", "given A _||_ C"])
    studeny = ["C _||_ D | A, B", "A _||_ B | C", "A _||_ B | D", "C _||_ D"]
    spare = [f"V{k} -> W{k}" for k in range(2 * scale - 2)]
    write("studeny.cieq", [*(f"given {s}" for s in studeny + spare), "query A _||_ B"])
    people, films = range(1000 * n), range(10 * n)
    rows = ((p, draw.randrange(5), draw.randrange(8)) for p in people)
    write_table("person.csv", "id,age,town", rows)
    write_table("film.csv", "id,genre", ((f, draw.randrange(4)) for f in films))
    write_table("saw.csv", "person,film", ((p, draw.choice(films)) for p in people))
    write("films.toml", [SCHEMA])

    def table(parents):
        weights = {row: draw.randint(1, 99) for row in product("ab", repeat=len(parents))}
        return {row: [f"{w}/100", f"{100 - w}/100"] for row, w in weights.items()}

    nodes = [cieq.Node(name, ["a", "b"], above, table(above)) for name, above in parents.items()]
    cieq.BayesianNetwork(nodes).save("net.bif")


def run(arguments):
    """The finished command, and the libraries that it loaded."""
    command = [sys.executable, "-X", "importtime", "-m", "cieq", *arguments.split()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    return done, LIBRARIES & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def measure(name):
    arguments, call = JOBS[name]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done, loaded = run(f"{name} {arguments}")
    command = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    if done.returncode in (2, 4):
        sys.exit(done.stderr[-600:])
    if command < 5:
        call()
    start = process_time()
    call()
    times = f"{command:9.2f}{process_time() - start:9.3f}"
    return f"{name:<10}{times}{done.returncode:6}  {', '.join(sorted(loaded))}"


def main(names):
    warnings.simplefilter("ignore", cieq.Notice)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for scale in (1, 10):
            write_inputs(scale)
            print(f"size x{scale:<4}  command   Python  exit  libraries")
            for name in names or JOBS:
                print(measure(name), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
