"""Separation in undirected graphs, and d-separation in DAGs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cieq.kernel.statements import Dag, Graph, Independence, Join, members

MAX_SKELETON = 1_000  # variables of a join, whose skeleton can have their square in edges


def open_walks(graph: Dag | Graph, start: int, given: int) -> Iterator[tuple[int, Any]]:
    """The open walks from `start`, shortest first, each as (last node, the walk before it).

    A walk is open when its colliders, and no other nodes of it, are in the condition.
    Variables that are not nodes of the graph play no part.
    """
    up = graph.parents if isinstance(graph, Dag) else graph.neighbours
    down = graph.children if isinstance(graph, Dag) else {}
    queue: list[tuple[int, bool, Any]] = [
        (v, False, None) for v in members(start & graph.scope & ~given)
    ]
    seen = [start & ~given, 0]  # the nodes entered against an arrow, and along one
    for v, along, before in queue:
        walk, observed = (v, before), bool(given >> v & 1)
        if not observed:
            yield walk
        onward = (up[v] if along == observed else 0, 0 if observed else down.get(v, 0))
        for direction in (False, True):
            if fresh := onward[direction] & ~seen[direction]:
                seen[direction] |= fresh
                queue += [(w, direction, walk) for w in members(fresh)]


def open_walk(graph: Dag | Graph, statement: Independence) -> list[int] | None:
    """The nodes of a shortest open walk from the left side to the right, if there is one."""
    left, right, given = statement
    walk = next((w for w in open_walks(graph, left, given) if right >> w[0] & 1), None)
    nodes = []
    while walk:
        v, walk = walk
        nodes.append(v)
    return nodes[::-1] or None


def separates(graph: Dag | Graph, statement: Independence) -> bool:
    """Whether the graph's Markov property includes the statement."""
    return not statement.scope & ~graph.scope and open_walk(graph, statement) is None


@lru_cache(maxsize=8)
def skeleton(join: Join) -> Graph:
    """Variables are neighbours when they share a component. The join implies each separation."""
    near = dict.fromkeys(members(join.scope), 0)
    for own in join.components:
        near |= {v: near[v] | own for v in members(own)}
    return Graph(near)


def component(graph: Graph, nodes: int) -> int:
    """The connected component of the first node, in the subgraph on the nodes."""
    reached = frontier = nodes & -nodes
    while frontier:
        v = frontier.bit_length() - 1
        fresh = graph.neighbours[v] & nodes & ~reached
        reached |= fresh
        frontier ^= 1 << v | fresh
    return reached


def separations(graph: Graph, nodes: int) -> Iterator[Independence]:
    """Statements that together say all that the subgraph on the nodes does."""
    given = nodes
    while given:
        given = (given - 1) & nodes
        rest = nodes & ~given
        while (piece := component(graph, rest)) != rest:
            rest &= ~piece
            yield Independence(piece, rest, given)
