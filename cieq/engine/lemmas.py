"""Proofs in stages: other elementary statements come first, and then serve as premises.

A chase that would need millions of rows is often two short ones, each with a fresh tableau.
"""

from functools import partial

from cieq.engine.cores import small_cores
from cieq.engine.methods import CATALOGUE, CHASE, DERIVATION, PARITY, RELATION, TWO_ROWS
from cieq.engine.turns import ALL, Method, Turns
from cieq.provers.cone import elementary
from cieq.search.proofs import Step, as_asked
from cieq.search.task import Search, Task
from cieq.search.theory import Theory

_MAX_BLOCKS, _FIRST_WORK, _GROWTH = 6, 3000, 3
_QUICK = [TWO_ROWS, PARITY, CATALOGUE, DERIVATION]
_CORES = Method("core", partial(small_cores, methods=[*_QUICK, CHASE], sizes=range(4, 5)), ALL)
_METHODS = [*_QUICK, _CORES, CHASE, RELATION]


def lemmas(task: Task) -> Search[Step | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    if core.size > _MAX_BLOCKS:
        return None
    theory = Theory(task.width, [*map(core.cite, core.facts), *core.joins.values()])
    undecided = [core.lift_statement(s) for s in elementary(core.size) if s.left != s.right]
    work = _FIRST_WORK
    while True:
        before = theory
        for claim in [*undecided, task.goal]:
            if claim not in (*undecided, task.goal):
                continue
            yield 50
            turns = Turns(Task(theory, claim, task.semantics, task.deadline), _METHODS)
            yield from turns.in_order(work)
            outcome = turns.outcome
            if outcome and claim == task.goal:
                return outcome if isinstance(outcome, Step) else None
            if isinstance(outcome, Step):
                undecided = [other for other in undecided if other != claim]
                theory = Theory(task.width, [*theory.premises, as_asked(outcome, claim)])
            elif outcome:
                undecided = list(filter(outcome.satisfies, undecided))
        if theory is before:
            work *= _GROWTH
