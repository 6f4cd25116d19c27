"""Z3, within a budget. Formulas go in as text, which is far faster than building terms."""

import signal
from typing import Any

from cieq.search.budget import Budget, OutOfWork

_WORK_PER_RLIMIT = 0.25
_MEGABYTES = 1200


def _run(solver: Any, formula: str, budget: Budget) -> Any | None:
    import z3

    # Z3 replaces the Ctrl-C handler while it runs, which helps only where Python's was in place.
    solver.set("ctrl_c", signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    solver.set("rlimit", max(1, int(min(budget.work / _WORK_PER_RLIMIT, 4e9))))
    solver.set("max_memory", _MEGABYTES)
    solver.from_string(formula)
    solver.set("timeout", int(min(budget.seconds * 1000 + 1, 4e9)))
    outcome = solver.check()
    if outcome == z3.unknown and "keyboard" in solver.reason_unknown():
        raise KeyboardInterrupt
    statistics = solver.statistics()
    spent = statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
    if outcome == z3.sat:
        return solver.model()
    budget.spend(spent * _WORK_PER_RLIMIT)
    if outcome == z3.unknown:
        raise OutOfWork(solver.reason_unknown())
    return None


def solve(formula: str, logic: str, budget: Budget) -> Any | None:
    """A model of SMT-LIB declarations and assertions, or None when they have none."""
    budget.spend(2000 + len(formula) / 10)
    import z3

    # A context of its own keeps the answer independent of earlier calls.
    return _run(z3.SolverFor(logic, ctx=z3.Context()), formula, budget)


def satisfy(clauses: list[list[int]], budget: Budget) -> set[int] | None:
    """The true variables in a model of the clauses, or None. Variables count from 1."""
    top = max((abs(literal) for clause in clauses for literal in clause), default=0)
    lines = [f"p cnf {top} {len(clauses)}", *(" ".join(map(str, [*c, 0])) for c in clauses)]
    model = solve("\n".join(lines) + "\n", "QF_FD", budget)
    if model is None:
        return None
    return {int(d.name().removeprefix("k!")) for d in model.decls() if model[d].py_value()}
