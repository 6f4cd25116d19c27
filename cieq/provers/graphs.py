"""Goals that a graph separates."""

from cieq.kernel.rules import follows
from cieq.kernel.separation import separates
from cieq.kernel.statements import Independence, members
from cieq.search.graphs import ordered_dag, reachable, saturated_graph
from cieq.search.proofs import Step, contract, intersect, weaken
from cieq.search.task import Search, Task


def separation(task: Task) -> Search[Step | None]:
    """One step, from a `dag` or `graph` premise."""
    for graph, premise in task.theory.graphs:
        yield 0
        if isinstance(task.goal, Independence) and separates(graph, task.goal):
            return Step("separation", task.goal, premise)
    return None


def ordered_markov(task: Task) -> Search[Step | None]:
    """d-separation, as a derivation from the ordered Markov statements (Verma and Pearl).

    The goal's ancestors fall into two camps and the condition, and no family meets both camps.
    So each node in turn joins its camp by one contraction.
    """
    goal = task.goal
    if not isinstance(goal, Independence):
        return None
    dag, premises = yield from ordered_dag(task)
    if not separates(dag, goal):
        return None
    ancestors = goal.scope
    for v, parents in reversed(dag.parents.items()):
        ancestors |= parents if ancestors >> v & 1 else 0
    left = reachable(dag, goal.left, goal.given)
    camps, given = [0, 0], 0
    step = Step("trivial", Independence(0, 0))
    for v, parents in dag.parents.items():
        if ancestors & (node := 1 << v):
            own = 0 if (node | parents) & ~goal.given & left else 1
            if camps[1 - own]:
                step = contract(step, premises[v], camps[1 - own], camps[own], node, given)
            if node & goal.given:
                given |= node
            else:
                camps[own] |= node
    return weaken(step, goal)


def saturated(task: Task) -> Search[Step | None]:
    """Graph separation, as a derivation by intersection from statements on all the variables."""
    goal = task.goal
    if not isinstance(goal, Independence):
        return None
    graph, apart = yield from saturated_graph(task)
    if not separates(graph, goal):
        return None

    def split(x: int, y: int) -> Search[Step]:
        yield 1
        wanted = Independence(x, y, graph.scope & ~(x | y))
        fact = apart[next(members(x)), next(members(y))]
        if follows(wanted, fact):
            return weaken(task.theory.facts[fact], wanted)
        if x.bit_count() > y.bit_count():
            x, y = y, x
        half = sum([1 << v for v in members(y)][: y.bit_count() // 2])
        first, second = (yield from split(x, half)), (yield from split(x, y ^ half))
        return intersect(first, second, x, half, y ^ half, wanted.given)

    near = reachable(graph, goal.left, goal.given)
    return weaken((yield from split(near, graph.scope & ~near & ~goal.given)), goal)
