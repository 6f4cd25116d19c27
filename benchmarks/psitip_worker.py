"""Runs in PSITIP's environment. Reads a question per line, and prints its answer and time."""

import json
import resource
import sys
from time import perf_counter

from psitip import Comp, I, PsiOpts, Region, rv

PsiOpts.setting(solver="ortools.GLOP")
# It allocates 2ⁿ entries at once, which must not take the machine down.
resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))


def vanishes(statement):
    x, y, z = (sum((rv(f"V{v}") for v in side), Comp.empty()) for side in statement)
    return I(x & y | z) == 0


for line in sys.stdin:
    *premises, goal = json.loads(line)
    start = perf_counter()
    region = Region.universe()
    for premise in premises:
        region &= vanishes(premise)
    implied = bool(region.implies(vanishes(goal)))
    print(json.dumps([implied, perf_counter() - start]), flush=True)
