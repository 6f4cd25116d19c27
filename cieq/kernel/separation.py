"""Separation in undirected graphs, and d-separation in DAGs."""

from cieq.kernel.statements import Dag, Graph, Independence, members


def open_walk(graph: Dag | Graph, statement: Independence) -> list[int] | None:
    """A shortest walk from the left side to the right that the condition leaves open, if any.

    A walk is open when its colliders, and no other nodes of it, are in the condition.
    Variables that are not nodes of the graph play no part.
    """
    left, right, given = statement
    up = graph.parents if isinstance(graph, Dag) else graph.neighbours
    down = graph.children if isinstance(graph, Dag) else {}
    # A visit is a node, whether it was entered along an arrow, and the visit before it.
    visits = [(v, False, -1) for v in members(left & graph.scope & ~given)]
    seen = [left & ~given, 0]
    for at, (v, along, _) in enumerate(visits):
        observed = bool(given >> v & 1)
        if not observed and right >> v & 1:
            walk = []
            while at >= 0:
                v, _, at = visits[at]
                walk.append(v)
            return walk[::-1]
        onward = (up[v] if along == observed else 0, 0 if observed else down.get(v, 0))
        for direction in (False, True):
            if fresh := onward[direction] & ~seen[direction]:
                seen[direction] |= fresh
                visits += [(w, direction, at) for w in members(fresh)]
    return None


def separates(graph: Dag | Graph, statement: Independence) -> bool:
    """Whether the graph's Markov property includes the statement."""
    return not statement.scope & ~graph.scope and open_walk(graph, statement) is None


def component(graph: Graph, nodes: int) -> int:
    """The connected component of the first node, in the subgraph on the nodes."""
    reached = frontier = nodes & -nodes
    while frontier:
        v = frontier.bit_length() - 1
        fresh = graph.neighbours[v] & nodes & ~reached
        reached |= fresh
        frontier ^= 1 << v | fresh
    return reached
