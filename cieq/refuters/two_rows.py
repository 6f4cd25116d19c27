"""Counter-examples that one set of variables describes: two rows, or one parity check."""

from collections.abc import Sequence

from cieq.kernel.codes import Linear
from cieq.kernel.separation import component
from cieq.kernel.statements import Graph, Independence, members, union
from cieq.kernel.witnesses import Table
from cieq.search.dependencies import basis_rules, chain
from cieq.search.sets import subsets
from cieq.search.task import Search, Task

# A set that meets the first two must meet the third.
Clause = tuple[int, int, int]


def _repairs(chosen: int, clauses: Sequence[Clause], graphs: Sequence[Graph]) -> list[int]:
    """For each constraint that the set breaks, the variables of which it needs one."""
    repairs = [c for a, b, c in clauses if chosen & a and chosen & b and not chosen & c]
    for graph in graphs:
        if (piece := component(graph, chosen & graph.scope)) != chosen & graph.scope:
            repairs.append(union([graph.neighbours[v] for v in members(piece)]) & ~chosen)
    return repairs


def _search(
    goal: Independence, allowed: int, clauses: list[Clause], graphs: Sequence[Graph] = ()
) -> Search[int]:
    """A set that meets both sides of the goal and breaks no constraint, or 0.

    This is DPLL on masks. A call to a SAT solver would take a hundred times as long.
    """
    clauses = [(-1, -1, goal.right), *clauses]
    stack = [(0, allowed, goal.left & allowed)]
    while stack:
        chosen, free, options = stack.pop()
        if not options:
            continue
        pick = options & -options
        stack.append((chosen, free ^ pick, options ^ pick))
        while pick:
            chosen |= pick
            yield 2 + len(clauses) / 8 + len(graphs) * chosen.bit_count()
            repairs = [options & free for options in _repairs(chosen, clauses, graphs)]
            if not repairs:
                return _pruned(chosen, goal, clauses, graphs)
            pick = union([r for r in repairs if not r & (r - 1)]) if all(repairs) else 0
        stack.append((chosen, free, min(repairs, key=int.bit_count)))
    return 0


def _pruned(chosen: int, goal: Independence, clauses: list[Clause], graphs: Sequence[Graph]) -> int:
    if chosen.bit_count() * len(clauses) < 100_000:
        for v in members(chosen):
            fewer = chosen ^ 1 << v
            if fewer & goal.left and fewer & goal.right and not _repairs(fewer, clauses, graphs):
                chosen = fewer
    return chosen


def two_rows_on(task: Task, differing: int) -> Table:
    return Table(task.width, [0, differing], None if task.relational else [1, 1])


def two_rows(task: Task) -> Search[Table | None]:
    """Two rows break X ⊥ Y | Z when they differ within X and within Y, and agree on Z."""
    if not isinstance(goal := task.goal, Independence):
        return None
    theory = task.theory
    differing = yield from _search(goal, ~goal.given, list(theory.facts), theory.connections)
    return two_rows_on(task, differing) if differing else None


def basis_block(task: Task) -> Search[Table | None]:
    """Two rows that differ on a block of the dependency basis, found with no search."""
    if not isinstance(goal := task.goal, Independence):
        return None
    theory = task.theory
    rest, other = sorted(goal[:2], key=int.bit_count)
    clauses: list[Clause] = list(theory.facts)
    while rest:
        yield len(clauses) / 2
        x = rest & -rest
        known, _ = yield from chain(goal.given, -1, basis_rules(task, x))
        block = (theory.scope | goal.scope) & ~known
        if block & other and not _repairs(block, clauses, theory.connections):
            return two_rows_on(task, _pruned(block, goal, clauses, theory.connections))
        rest &= ~(block | x)
    return None


def parity(task: Task) -> Search[Table | Linear | None]:
    """Bits with an even sum break X ⊥ Y | Z when they meet X and Y and lie within X, Y, Z.

    Under `positive`, an even sum is only twice as likely as an odd one.
    """
    if not isinstance(goal := task.goal, Independence):
        return None
    theory, both = task.theory, goal.left & goal.right
    constant = union([fd.left for fd in theory.fds]) if task.positive else 0
    if task.positive and (free := both & ~constant):
        return two_rows_on(task, free & -free)
    clauses = [(x, y, ~(x | y | z)) for x, y, z in theory.facts if x != y]
    clauses += [(1 << v, ~(1 << v | fd.given), 0) for fd in theory.fds for v in members(fd.left)]
    disjoint = Independence(goal.left & ~both, goal.right & ~both)
    chosen = yield from _search(disjoint, goal.scope & ~constant, clauses)
    if not chosen or (task.positive and chosen.bit_count() > 14):
        return None
    if task.positive:
        rows = subsets(chosen)
        return Table(task.width, rows, [2 - row.bit_count() % 2 for row in rows])
    *free_bits, last = members(chosen)
    forms = {v: [{k: 1}] for k, v in enumerate(free_bits)}
    return Linear(task.width, 2, forms | {last: [dict.fromkeys(range(len(free_bits)), 1)]})
