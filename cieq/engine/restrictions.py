"""Counter-examples on a few of the variables, with all the others constant."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import islice, product

from cieq.engine.methods import CHASE, DERIVATION, DISTRIBUTION, ENTROPY, RELATION
from cieq.engine.turns import Turns
from cieq.kernel.statements import Graph, Independence, Join, members, union
from cieq.kernel.witnesses import Witness
from cieq.search.proofs import Step
from cieq.search.task import Search, Task
from cieq.search.theory import Theory

_MAX_SIZE, _MAX_PAIRS, _MAX_SETS, _MAX_UNDECIDED = 8, 10_000, 100_000, 12
_PROOF_WORK, _FIRST_WORK = 20_000, 150_000

Premise = Independence | Join | Graph


def _restricted(statement: Premise, live: int) -> Premise | None:
    """What it says when only these variables vary, or None if that is nothing."""
    if isinstance(statement, Independence):
        x, y, z = statement
        return Independence(x & live, y & live, z & live) if x & live and y & live else None
    if (statement.scope & live).bit_count() < 2:
        return None
    if isinstance(statement, Join):
        return Join(tuple(component & live for component in statement.components))
    return Graph({v: statement.neighbours[v] & live for v in members(statement.scope & live)})


def _excuses(statement: Premise) -> int:
    """The variables that can make it hold by starting to vary. Any other makes it say more."""
    return statement.given if isinstance(statement, Independence) else statement.scope


def _used(proof: Step) -> set[Step]:
    seen, stack = {proof}, [proof]
    while stack:
        new = set(stack.pop().sources) - seen
        seen |= new
        stack += new
    return seen


def _part(task: Task, premises: Sequence[Premise], live: int) -> tuple[Task, dict[Step, int]]:
    """The task on these variables, and for each of its premises the excuses outside them."""
    excuses: dict[Premise, int] = {}
    for premise in premises:
        if small := _restricted(premise, live):
            own = _excuses(premise) & ~live
            excuses[small] = min(excuses.get(small, own), own, key=int.bit_count)
    steps = {Step("given", small): own for small, own in excuses.items()}
    goal = _restricted(task.goal, live)
    assert isinstance(goal, Independence | Join)
    return Task(Theory(task.width, list(steps)), goal, task.semantics, task.deadline), steps


def _pairs(goal: Independence | Join) -> set[int]:
    """The smallest sets of variables on which the goal can fail."""
    sides = (goal.scope, goal.scope) if isinstance(goal, Join) else goal[:2]
    pairs = islice(product(*map(members, sides)), _MAX_PAIRS)
    return {1 << a | 1 << b for a, b in pairs if a != b or isinstance(goal, Independence)}


def few_variables(task: Task) -> Search[Witness | None]:
    """Grow the set of variables, the smallest sets first.

    Where the goal has a quick proof, only a variable that spoils that proof is worth adding.
    """
    theory, goal = task.theory, task.goal
    yield 5 * len(theory.facts)
    premises: list[Premise] = [*task.facts, *theory.joins, *theory.unlisted]
    whole, seen = union([s.scope for s in (goal, *premises)]), _pairs(goal)
    queue = sorted([(live.bit_count(), live) for live in seen])
    undecided: list[Turns] = []
    while queue:
        size, live = heappop(queue)
        yield 150 + 2 * len(premises)
        part, excuses = _part(task, premises, live)
        proving = Turns(part, [DERIVATION, ENTROPY, CHASE])
        yield from proving.in_order(_PROOF_WORK)
        if isinstance(proving.outcome, Witness):  # the chase has come to an end
            return proving.outcome
        if proving.outcome:
            excuses = {step: excuses.get(step, 0) for step in _used(proving.outcome)}
        else:
            refuting = Turns(part, [DISTRIBUTION, RELATION])
            yield from refuting.in_order(_FIRST_WORK)
            if isinstance(refuting.outcome, Witness):
                return refuting.outcome
            undecided = [*undecided, refuting][:_MAX_UNDECIDED]
        useful = goal.scope | union(excuses.values()) if size < _MAX_SIZE else 0
        for more in (live | 1 << v for v in members(useful)):
            if more not in seen and more != whole and len(seen) < _MAX_SETS:
                seen.add(more)
                heappush(queue, (size + 1, more))
    work = _FIRST_WORK
    while undecided := [turns for turns in undecided if not turns.over]:
        work *= 2
        for turns in undecided:
            yield from turns.in_order(work)
            if isinstance(turns.outcome, Witness):
                return turns.outcome
    return None
