"""Counter-examples along an open walk: each node on it is the XOR of its parents on it."""

from fractions import Fraction
from heapq import heappop, heappush
from itertools import pairwise

from cieq.kernel.codes import Linear, XorNetwork
from cieq.kernel.separation import open_walk
from cieq.kernel.statements import Dag, Graph, Independence, members, union
from cieq.kernel.witnesses import Witness
from cieq.refuters.two_rows import two_rows_on
from cieq.search.graphs import ordered_dag, saturated_graph
from cieq.search.task import Search, Task

_MAX_FORM_ENTRIES = 20_000  # a linear code lists every coordinate of every form


def _network(graph: Dag | Graph, walk: list[int]) -> dict[int, int]:
    """Each node's parents. Nodes come after their parents, and otherwise as on the walk."""
    parents = dict.fromkeys(walk, 0)
    for a, b in pairwise(walk):
        if isinstance(graph, Dag) and graph.parents[a] >> b & 1:
            a, b = b, a
        parents[b] |= 1 << a
    position = {v: i for i, v in enumerate(parents)}
    children = Dag(parents).children
    ready = [(position[v], v) for v in parents if not parents[v]]
    ordered, done = {}, 0
    while ready:
        _, v = heappop(ready)
        ordered[v], done = parents[v], done | 1 << v
        for child in members(children[v]):
            if not parents[child] & ~done:
                heappush(ready, (position[child], child))
    return ordered


def _along(task: Task, graph: Dag | Graph) -> Witness | None:
    walk = isinstance(task.goal, Independence) and open_walk(graph, task.goal)
    if not walk:
        return None
    network = _network(graph, walk)
    if task.positive:
        return XorNetwork(network, Fraction(1, 4))
    coins = sum(not parents for parents in network.values())
    if coins == 1:
        return two_rows_on(task, union([1 << v for v in network]))
    if len(network) * coins > _MAX_FORM_ENTRIES:
        return XorNetwork(network, Fraction(0))
    sums: dict[int, int] = {}
    sources = 0
    for v, parents in network.items():
        sums[v] = 0 if parents else 1 << sources
        sources += not parents
        for parent in members(parents):
            sums[v] ^= sums[parent]
    return Linear(task.width, 2, {v: [dict.fromkeys(members(s), 1)] for v, s in sums.items()})


def open_path(task: Task) -> Search[Witness | None]:
    """In a `dag` or `graph` premise."""
    theory = task.theory
    for graph, _ in theory.graphs:
        yield 0
        witness = _along(task, graph)
        if witness and (len(theory.premises) == 1 or theory.holds_in(witness)):
            return witness
    return None


def implicit_path(task: Task) -> Search[Witness | None]:
    """In a graph that plain statements spell out."""
    for find in (ordered_dag, saturated_graph):
        graph, _ = yield from find(task)
        yield len(task.theory.premises)
        if (witness := _along(task, graph)) and task.theory.holds_in(witness):
            return witness
    return None
