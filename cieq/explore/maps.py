"""A DAG for a probabilistic model: a perfect map if there is one, or else a minimal I-map."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import inf

from cieq.explore.oracle import Oracle
from cieq.explore.theories import as_goals
from cieq.kernel.separation import separates
from cieq.kernel.statements import Dag, Independence, members, parts
from cieq.networks.structure import is_imap, minimal_imap, perfect_map
from cieq.search.budget import Budget, OutOfTime
from cieq.search.graphs import ordered_dag
from cieq.search.task import Task, finish

MAX_SEARCHED = 14  # variables, up to which every condition is tried in search of a perfect map


def uncaptured(oracle: Oracle, dag: Dag) -> list[Independence]:
    """The parts of the premises that are no separations. With none, an I-map is perfect."""
    goals = (goal for p in oracle.problem.premises for goal in as_goals(p.statement))
    every = (part for goal in goals for part in parts(goal))  # type: ignore[arg-type]
    missing = (s for s in every if isinstance(s, Independence) and not separates(dag, s))
    return list(dict.fromkeys(missing))


def imap(oracle: Oracle, order: Sequence[int]) -> Dag:
    """An arc stays once the time has passed, which keeps the DAG an I-map."""

    def holds(statement: Independence) -> bool:
        with suppress(OutOfTime):
            return oracle.holds(statement)
        return False

    return minimal_imap(order, holds)


def _completed(dag: Dag, scope: int) -> Dag:
    """Nothing is known of a variable in no premise, so it gets all the earlier ones as parents."""
    parents, earlier = dict[int, int](), 0
    while earlier != scope:  # as near to the declared order as the arcs allow
        ready = (v for v in members(dag.scope & ~earlier) if not dag.parents[v] & ~earlier)
        v = next(chain(ready, members(scope & ~earlier)))
        parents[v] = dag.parents.get(v, earlier)
        earlier |= 1 << v
    return Dag(parents)


def _spelled_out(oracle: Oracle) -> Iterator[Dag]:
    """The DAGs among the premises, and one that the plain statements suggest."""
    theory = oracle.reasoner.theory
    yield from (graph for graph, _ in theory.graphs if isinstance(graph, Dag))
    task = Task(theory, Independence(0, 0), oracle.semantics, oracle.deadline)
    yield finish(ordered_dag(task), Budget(inf, inf))[0]


def find_perfect_map(oracle: Oracle) -> Dag | bool | None:
    """The DAG, or False if there is none, or None if that is not known."""
    scope, theory = oracle.problem.variables.scope, oracle.reasoner.theory
    for dag in _spelled_out(oracle):
        dag = _completed(dag, scope)
        if not uncaptured(oracle, dag) and is_imap(dag, oracle.holds):
            return dag
    if theory.fds:
        return False  # no separation says that a variable is determined
    if theory.scope.bit_count() > MAX_SEARCHED:
        return None
    if found := perfect_map(theory.scope, oracle.holds):
        dag = _completed(found, scope)
        return dag if not uncaptured(oracle, dag) else None
    return None if oracle.undecided else False


def best_imap(oracle: Oracle) -> Dag:
    """Of a few orders, the minimal I-map that captures the most, and then has the fewest arcs."""
    scope = oracle.problem.variables.scope
    orders = [
        tuple(members(scope)),
        *(tuple(_completed(d, scope).parents) for d in _spelled_out(oracle)),
    ]

    def faults(dag: Dag) -> tuple[int, int]:
        return len(uncaptured(oracle, dag)), sum(
            above.bit_count() for above in dag.parents.values()
        )

    return min((imap(oracle, order) for order in dict.fromkeys(orders)), key=faults)
