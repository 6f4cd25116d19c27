"""The atlas beside PSITIP, and closures beside pgmpy's.

python -m benchmarks.explore [atlas] [closure] [no-catalogue]
"""

import os
import random
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import cieq
from benchmarks import psitip

SHARED = Path(os.environ.get("CIEQ_SHARED", Path(__file__).parents[2] / "shared"))
GOALS, SEEDS = 5_000, 5


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def explore(*options):
    command = [sys.executable, "-m", "cieq", "explore", "--variables", "4", *options]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def atlas():
    problems = cieq.problems(SHARED / "problems" / "four.cieq")
    questions = [q for p in problems for _, q in p.questions() if q.semantics == "probabilistic"]
    ours = explore()
    with psitip.Psitip() as peer:
        asked = islice(cycle(questions), GOALS)
        theirs = sum(peer.implies(q.premises, q.goal)[1] for q in asked)
    print(f"atlas {ours:.2f} s   PSITIP on {GOALS:,} goals {theirs:.1f} s   {theirs / ours:.1f}×")


def no_catalogue():
    print(f"atlas from no stored witness {explore('--no-catalogue'):.0f} s")


def network(names, rng):
    """The last five ordered Markov statements of a DAG with one parent for each node."""
    for v in range(len(names) - 5, len(names)):
        parents = rng.sample(names[:v], 1) if v > 1 else []
        yield [names[v]], [name for name in names[:v] if name not in parents], parents


def compound(names, rng):
    for _ in range(5):
        drawn = iter(rng.sample(names, len(names)))
        yield [list(islice(drawn, rng.randint(*sizes))) for sizes in ((1, 2), (1, 3), (0, 2))]


def elementary(names, rng):
    for _ in range(5):
        a, b, *given = rng.sample(names, rng.randint(2, 4))
        yield [a], [b], given


def closure():
    from pgmpy.independencies import Independencies

    def premises(family, size, seed):
        return list(family([f"X{v}" for v in range(size)], random.Random(seed)))

    cieq.closure(["A _||_ B | C", "A _||_ C | D", "A _||_ D | B"])  # loads the solvers
    for family in (network, compound, elementary):
        ours, theirs = [], []
        for seed in range(SEEDS):
            texts = [
                f"{', '.join(x)} _||_ {', '.join(y)} | {', '.join(z) or '{}'}"
                for x, y, z in premises(family, 8, seed)
            ]
            ours.append(seconds(cieq.closure, texts))
            theirs.append(seconds(Independencies(*premises(family, 6, seed)).closure))
        print(
            f"{family.__name__:<11} cieq on 8: median {median(ours):.3f} s, most {max(ours):.3f} s"
            f"   pgmpy on 6: median {median(theirs):.3f} s, most {max(theirs):.3f} s"
            f"   {sum(theirs) / sum(ours):.2f}× in all"
        )


if __name__ == "__main__":
    parts = {"atlas": atlas, "closure": closure, "no-catalogue": no_catalogue}
    for name in sys.argv[1:] or ["atlas", "closure"]:
        parts[name]()
