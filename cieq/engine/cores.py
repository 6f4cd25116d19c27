"""Proofs from a few premises that cut the variables into a few blocks and a context."""

from collections.abc import Sequence
from heapq import heappop, heappush

from cieq.engine.turns import Method, Turns
from cieq.kernel.statements import Independence, union
from cieq.search.cores import Core, Frame
from cieq.search.proofs import Facts, Step, contract
from cieq.search.sets import capacity
from cieq.search.task import Search, Task
from cieq.search.theory import Theory

_MAX_FACTS, _MAX_REJOINED = 20_000, 2_000


def _rejoined(facts: Facts) -> Search[Facts]:
    """The facts, and each X ⊥ Y, W | Z whose halves X ⊥ Y | Z and X ⊥ W | Z, Y are there."""
    pool, queue = dict(facts), [s for s in facts if s.left != s.right]
    starting: dict[tuple[int, int], list[Independence]] = {}
    ending: dict[tuple[int, int], list[Independence]] = {}
    for s in queue:
        yield 4
        for x, y, z in (s, (s.right, s.left, s.given)):
            starting.setdefault((x, z), []).append(s)
            ending.setdefault((x, z | y), []).append(s)
            halves = [(a, s) for a in ending.get((x, z), ())]
            for a, b in halves + [(s, b) for b in starting.get((x, z | y), ())]:
                first, second = a.left ^ a.right ^ x, b.left ^ b.right ^ x
                whole = Independence(x, first | second, a.given).normal()
                if whole not in pool and len(pool) < len(facts) + _MAX_REJOINED:
                    pool[whole] = contract(pool[a], pool[b], x, first, second, a.given)
                    queue.append(whole)
    return pool


def _refined(frame: Frame, statement: Independence) -> Frame:
    x, y, z = statement
    blocks, context = frame
    pieces = (*blocks, context & ~z, (x | y | z) & ~union(blocks) & ~context)
    cuts = (x & y, x & ~y, y & ~x, z, ~(x | y | z))
    return Frame(tuple(sorted([p & c for p in pieces for c in cuts if p & c])), context & z)


def small_cores(task: Task, methods: Sequence[Method], sizes: range) -> Search[Step | None]:
    """Try the methods on each core, the smallest first. A core's counter-example only ends it."""
    if not isinstance(goal := task.goal, Independence) or len(task.theory.facts) > _MAX_FACTS:
        return None
    yield 3 * len(task.theory.facts)
    whole = union([s.scope for s in (goal, *task.facts)]).bit_count()
    if whole <= sizes.start:
        return None
    pool = yield from _rejoined(task.facts)
    start, most = Frame.of([goal]), capacity(task.width, 3 * sizes.stop)
    queue, seen, tried = [(0, start)], {start}, set()
    while queue:
        size, frame = heappop(queue)
        scope = union(frame.blocks) | frame.context
        if size in sizes:
            yield 40 + len(pool) / 2
            near = [
                (s, step)
                for s, step in pool.items()
                if not s[2] & ~scope and s[0] & scope and s[1] & scope
            ]
            core = Core(frame, near, goal)
            premises = frozenset(map(core.lift_statement, core.facts))
            if len(premises) > 2 and premises not in tried:
                tried.add(premises)
                yield 100 + 20 * len(premises)
                theory = Theory(task.width, [core.cite(s) for s in core.facts])
                turns = Turns(Task(theory, goal, task.semantics, task.deadline), methods)
                yield from turns.in_order(most=1e6 if size == 4 else 5e4)
                if isinstance(turns.outcome, Step):
                    return turns.outcome
        yield 6 * len(pool)
        for statement in pool:
            if statement.scope & scope and len(seen) < most:
                finer = _refined(frame, statement)
                if len(finer.blocks) < min(whole, sizes.stop) and finer not in seen:
                    seen.add(finer)
                    heappush(queue, (len(finer.blocks), finer))
    return None
