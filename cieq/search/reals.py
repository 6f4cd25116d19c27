"""Z3's non-linear arithmetic, in a process of its own.

While it computes a resultant, Z3 looks neither at the clock nor at its budget, sometimes for
seconds. Only a process can be stopped there.
"""

import json
import os
import subprocess
import sys
from fractions import Fraction
from time import perf_counter

from cieq.search import smt
from cieq.search.budget import Budget, OutOfTime, OutOfWork

_START_UP = 150_000


def solve_reals(formula: str, budget: Budget) -> dict[str, Fraction] | None:
    """A model of a QF_NRA formula, with irrational values rounded, or None when it has none."""
    budget.spend(_START_UP)
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(budget.work), str(budget.seconds)],
            input=formula,
            capture_output=True,
            text=True,
            timeout=min(budget.seconds, 1e6),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
    except subprocess.TimeoutExpired:
        raise OutOfTime from None
    if child.returncode:
        budget.spend(0)
        raise OutOfWork(child.stderr.strip().rpartition("\n")[2] or "it was stopped")
    model = json.loads(child.stdout)
    return None if model is None else {name: Fraction(value) for name, value in model.items()}


def _main() -> None:
    work, seconds = map(float, sys.argv[1:])
    try:
        model = smt.solve(sys.stdin.read(), "QF_NRA", Budget(work, perf_counter() + seconds))
    except (OutOfWork, OutOfTime) as error:
        sys.exit(str(error) or "its budget ran out")
    if model is not None:
        values = {each.name(): model[each] for each in model.decls() if not each.arity()}
        near = {name: v.approx(20) if hasattr(v, "approx") else v for name, v in values.items()}
        model = {name: str(value.as_fraction()) for name, value in near.items()}
    json.dump(model, sys.stdout)


if __name__ == "__main__":
    _main()
