"""Every question on four variables: each semigraphoid type against each elementary goal.

    python -m benchmarks.sweep [SEMANTICS…] [--every N] [--timeout SECONDS]

The verdicts are compared with the published lists of structures. `positive` has no such list,
so there only the share that is decided counts.
"""

import argparse
import os
import sys
from collections import Counter
from itertools import combinations, permutations
from pathlib import Path
from time import perf_counter

from cieq.engine import Reasoner
from cieq.kernel.statements import Independence, Semantics, Variables, members
from cieq.language import source

VARIABLES = Variables("ABCD")
# In the order of the lists: by pair, then by the size of the condition.
STATEMENTS = [
    Independence(a, b, sum(given))
    for a, b in combinations((1, 2, 4, 8), 2)
    for size in range(3)
    for given in combinations([v for v in (1, 2, 4, 8) if v not in (a, b)], size)
]


def structures(folder, name):
    """Each structure as a set of bits, one for each statement that holds."""
    lines = (folder / "data" / "four-variables" / f"{name}.txt").read_text().split()
    return [int(line[::-1], 2) ^ (1 << 24) - 1 for line in lines]


def types(found):
    def renamed(statement, order):
        sides = (sum(1 << order[v] for v in members(side)) for side in statement)
        return STATEMENTS.index(Independence(*sides).normal())

    renamings = [[renamed(s, order) for s in STATEMENTS] for order in permutations(range(4))]
    seen = set()
    for structure in found:
        if structure not in seen:
            seen.update(sum(1 << to[i] for i in members(structure)) for to in renamings)
            yield structure


def sweep(folder, semantics, every=1, timeout=10):
    """Yields the premises, the goal, our verdict, and the right one if it is known."""
    listed = None if semantics == "positive" else structures(folder, semantics)
    for structure in list(types(structures(folder, "semigraphoids")))[::every]:
        premises = [STATEMENTS[i] for i in members(structure)]
        reasoner, closure = Reasoner(VARIABLES, premises), -1
        for model in listed or ():
            closure &= model if not structure & ~model else -1
        for i, goal in enumerate(STATEMENTS):
            verdict = reasoner.decide(goal, Semantics(semantics), timeout).verdict
            right = listed and ("implied" if closure >> i & 1 else "not-implied")
            yield premises, goal, verdict, right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("semantics", nargs="*", default=[s.value for s in Semantics])
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=10)
    arguments = parser.parse_args()
    folder, wrong = Path(os.environ.get("CIEQ_SHARED", "../shared")), 0
    for semantics in arguments.semantics:
        start, counts = perf_counter(), Counter()
        for premises, goal, verdict, right in sweep(
            folder, semantics, arguments.every, arguments.timeout
        ):
            counts[verdict.value] += 1
            wrong += right not in (None, verdict)
            if verdict == "unknown" or right not in (None, verdict):
                texts = [source(s, VARIABLES) for s in (*premises, goal)]
                print(f"{verdict}: {'; '.join(texts[:-1])} => {texts[-1]}", file=sys.stderr)
        decided = 1 - counts["unknown"] / counts.total()
        print(f"{semantics}: {dict(counts)}, {decided:.2%} decided, {perf_counter() - start:.0f} s")
    sys.exit(f"{wrong} verdicts differ from the lists" if wrong else 0)


if __name__ == "__main__":
    main()
