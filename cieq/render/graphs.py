"""The graphs of problems and networks, as pictures."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from cieq.kernel.statements import Dag, Graph, Independence, members
from cieq.language import Problem
from cieq.render.document import Link, Picture, Vertex

if TYPE_CHECKING:
    from cieq.networks import JunctionTree

MAX_UNASKED = 60  # vertices of a picture that nobody asked for


def graph_picture(
    graph: Dag | Graph,
    names: Sequence[str],
    hidden: int = 0,
    statement: Independence | None = None,
    walk: Sequence[int] = (),
) -> Picture:
    """The graph, with a statement's sides and condition set off and a walk highlighted."""
    left, right, given = statement or (0, 0, 0)
    position = {v: at for at, v in enumerate(members(graph.scope & ~hidden))}
    visited, steps = set(walk), {frozenset(step) for step in pairwise(walk)}
    vertices = [
        Vertex(
            names[v],
            "given" if given >> v & 1 else "end" if (left | right) >> v & 1 else "",
            v in visited,
        )
        for v in position
    ]
    if isinstance(graph, Graph):
        pairs = [(u, v) for v in position for u in members(graph.neighbours[v]) if u < v]
    else:
        pairs = [(u, v) for v in position for u in members(graph.parents[v] & ~hidden)]
    links = [
        Link(position[u], position[v], "->" if isinstance(graph, Dag) else "--", {u, v} in steps)
        for u, v in pairs
    ]
    if isinstance(graph, Dag):
        for cause in members(graph.scope & hidden):
            u, v = members(graph.children[cause])
            links.append(Link(position[u], position[v], "<->", cause in visited))
    legend = ["The open path is highlighted."] * bool(walk)
    legend += ["The condition is shaded."] * bool(given & graph.scope)
    return Picture(vertices, links, " ".join(legend))


def illustration(
    graph: Dag | Graph,
    names: Sequence[str],
    hidden: int = 0,
    statement: Independence | None = None,
    walk: Sequence[int] = (),
) -> Iterator[Picture]:
    """A graph's picture, if it is small enough to take in. Of a large graph, just the walk."""
    if graph.scope.bit_count() > MAX_UNASKED and 0 < len(walk) <= MAX_UNASKED:
        graph = _subgraph(graph, set(walk))
    if 0 < graph.scope.bit_count() <= MAX_UNASKED:
        picture = graph_picture(graph, names, hidden, statement, walk)
        yield from [picture] * (len(picture.links) <= 3 * MAX_UNASKED)


def _subgraph(graph: Dag | Graph, nodes: Collection[int]) -> Dag | Graph:
    adjacent = graph.parents if isinstance(graph, Dag) else graph.neighbours
    kept = sum(1 << v for v in nodes)
    return type(graph)({v: adjacent[v] & kept for v in nodes})


def graphs_of(problem: Problem) -> list[Dag | Graph]:
    return [p.statement for p in problem.premises if isinstance(p.statement, Dag | Graph)]


def side_by_side(pictures: Sequence[Picture]) -> Picture:
    vertices, links = list[Vertex](), list[Link]()
    for picture in pictures:
        at = len(vertices)
        links += [link._replace(tail=link.tail + at, head=link.head + at) for link in picture.links]
        vertices += picture.vertices
    return Picture(vertices, links, max((picture.caption for picture in pictures), key=len))


def tree_picture(tree: "JunctionTree") -> Picture:
    """The cliques, with each separator on the edge between two."""
    vertices = [
        Vertex(f"C{at + 1}: {', '.join(clique)}", "clique")
        for at, clique in enumerate(tree.cliques)
    ]
    links = []
    for child, parent, separator in tree.edges:
        links += [Link(parent, len(vertices), "--"), Link(len(vertices), child, "--")]
        vertices.append(Vertex(", ".join(separator) or "∅", "separator"))
    return Picture(vertices, links)
