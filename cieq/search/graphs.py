"""Graphs among the premises, and graphs that plain statements spell out."""

from cieq.kernel.separation import open_walks
from cieq.kernel.statements import Dag, Graph, Independence, members, union
from cieq.search.budget import OutOfWork
from cieq.search.proofs import Facts, Step
from cieq.search.sets import subsets
from cieq.search.task import Search, Task

_MAX_EDGES = 600_000


def reachable(graph: Dag | Graph, start: int, given: int) -> int:
    """The nodes that the condition does not separate from `start`."""
    return union([1 << v for v, _ in open_walks(graph, start, given)])


def separations_near(task: Task) -> Search[Facts]:
    """The separations of `dag` and `graph` premises that fit the goal and the other premises."""
    facts: Facts = {}
    if not task.theory.graphs or not isinstance(task.goal, Independence):
        return facts
    graphs = {step for _, step in task.theory.graphs}
    plain = [task.goal, *(s for s, step in task.theory.facts.items() if step not in graphs)]
    singles = [1 << v for v in members(union(s.scope for s in plain))]
    sides = sorted({side for s in plain for side in s if side}.union(singles))
    conditions = {s.given | side for s in plain for side in (0, s.left, s.right)}
    conditions.update(subsets(sum(singles)) if len(singles) <= 6 else [0])
    for graph, step in task.theory.graphs:
        for given in sorted(c for c in conditions if not c & ~graph.scope):
            for side in sides:
                yield 2 * graph.scope.bit_count()
                side &= graph.scope & ~given
                far = graph.scope & ~given & ~reachable(graph, side, given)
                if side and far:
                    facts[Independence(side, far, given).normal()] = step
    return facts


def _afford(arrows: dict[int, int]) -> Search[None]:
    """Few facts on many variables leave a graph that is nearly complete, and of no use."""
    edges = sum(map(int.bit_count, arrows.values()))
    if edges > _MAX_EDGES:
        raise OutOfWork
    yield edges / 3


def ordered_dag(task: Task) -> Search[tuple[Dag, dict[int, Step]]]:
    """A DAG whose ordered Markov statements follow from the facts, and the step for each node.

    Nodes are peeled from the end. One that no fact is about gets all the others as parents.
    """
    if Dag not in task.theory.memo:
        facts = task.theory.facts
        rest = task.theory.scope
        parents: dict[int, int] = {}
        steps: dict[int, Step] = {}
        live = list(facts)
        while rest:
            yield 5 + 1.5 * len(live)
            live = [
                s for s in live if s[0] & rest and s[1] & rest and s[0] != s[1] and not s[2] & ~rest
            ]
            widest = max(
                live, key=lambda s: ((s[0] | s[1] | s[2]) & rest).bit_count(), default=None
            )
            last, kept = rest & ~widest.scope if widest else rest, -1
            if widest and not last:
                rivals = [s for s in live if not rest & ~s.scope]
                conditions = union([s.given for s in live])
                mentioned = union([s.scope for s in live if rest & ~s.scope])
                _, _, _, last, widest = min(
                    (
                        bool(side & conditions),
                        side.bit_count(),
                        bool(side & mentioned),
                        side & rest,
                        s,
                    )
                    for s in rivals
                    for side in s[:2]
                )
                kept = widest.given | last
                steps |= dict.fromkeys(members(last), facts[widest])
            for v in members(last):
                rest ^= 1 << v
                parents[v] = rest & kept
        yield from _afford(parents)
        task.theory.memo[Dag] = Dag(dict(reversed(parents.items()))), steps
    found: tuple[Dag, dict[int, Step]] = task.theory.memo[Dag]
    return found


def saturated_graph(task: Task) -> Search[tuple[Graph, dict[tuple[int, int], Independence]]]:
    """The graph with no edge between what a saturated fact separates, and those facts."""
    if Graph not in task.theory.memo:
        scope = task.theory.scope
        near = dict.fromkeys(members(scope), scope)
        apart: dict[tuple[int, int], Independence] = {}
        for s in task.theory.facts:
            if s.scope == scope and s.left != s.right:
                if len(apart) + s.left.bit_count() * s.right.bit_count() > 4 * _MAX_EDGES:
                    raise OutOfWork
                yield s.left.bit_count() * s.right.bit_count()
                for side, other in (s[:2], s[1::-1]):
                    for v in members(side):
                        apart |= {(v, w): s for w in members(other & near[v])}
                        near[v] &= ~other
        yield from _afford(near)
        task.theory.memo[Graph] = Graph(near), apart
    found: tuple[Graph, dict[tuple[int, int], Independence]] = task.theory.memo[Graph]
    return found
