"""Graphs as maps of independences: I-maps, perfect maps, moralisation and what it loses.

The independences come from an oracle, which must obey the semigraphoid rules. Sets of variables
are the kernel's bit masks.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from more_itertools import powerset

from cieq.kernel.separation import component, separates
from cieq.kernel.statements import Dag, Graph, Independence, members, parts, union

Oracle = Callable[[Independence], bool]


def skeleton(graph: Dag | Graph) -> Graph:
    return Graph(graph.parents) if isinstance(graph, Dag) else graph


def moral_graph(dag: Dag) -> Graph:
    """The skeleton, with an edge between every two parents of a node."""
    neighbours = dict(dag.parents)
    for parents in dag.parents.values():
        for v in members(parents):
            neighbours[v] |= parents
    return Graph(neighbours)


def minimal_imap(order: Iterable[int], holds: Oracle) -> Dag:
    """An I-map whose arcs follow the order, and from which no arc can be removed."""
    arcs, earlier = {}, 0
    for v in order:
        parents = earlier
        for u in members(earlier):
            fewer = parents & ~(1 << u)
            # With the removals so far, contraction makes v independent of all but `fewer`.
            if holds(Independence(1 << v, 1 << u, fewer)):
                parents = fewer
        arcs[v] = parents
        earlier |= 1 << v
    return Dag(arcs)


def markov_statements(graph: Dag | Graph) -> Iterator[Independence]:
    """Separations of the graph from which all its others follow."""
    if isinstance(graph, Dag):
        yield from (part for part in parts(graph) if isinstance(part, Independence))
        return
    # The minimal separators suffice. Each is found from another (Berry, Bordat and Cogis).
    near, seen = graph.neighbours, set()
    removals = [near[v] | 1 << v for v in near]
    for removed in removals:
        for piece in _components(graph, graph.scope & ~removed):
            border = union(near[v] for v in members(piece)) & ~piece
            if border not in seen:
                seen.add(border)
                removals += [border | near[v] for v in members(border)]
                rest = graph.scope & ~border
                for side in _components(graph, rest):
                    if rest := rest & ~side:
                        yield Independence(side, rest, border)


def is_imap(graph: Dag | Graph, holds: Oracle) -> bool:
    """Whether every separation in the graph holds."""
    return all(map(holds, markov_statements(graph)))


def unshown(graph: Dag | Graph, holds: Oracle) -> Iterator[Independence]:
    """The statements a ⊥ b | K that hold and are no separation, small conditions first.

    There are about n² · 2ⁿ / 8 statements to try on n variables.
    """
    for condition in powerset(members(graph.scope)):
        given = union(1 << v for v in condition)
        for a, b in combinations(members(graph.scope & ~given), 2):
            statement = Independence(1 << a, 1 << b, given)
            if not separates(graph, statement) and holds(statement):
                yield statement


def is_perfect_map(graph: Dag | Graph, holds: Oracle) -> bool:
    """Whether the graph's separations are exactly the statements with disjoint sides that hold."""
    return is_imap(graph, holds) and not any(unshown(graph, holds))


def perfect_map(scope: int, holds: Oracle) -> Dag | None:
    """A DAG that is a perfect map, if there is one."""
    near = dict.fromkeys(members(scope), 0)
    separator: dict[int, int] = {}  # of each pair that is not adjacent
    for a, b in combinations(near, 2):
        pair = 1 << a | 1 << b
        conditions = (union(1 << v for v in c) for c in powerset(members(scope & ~pair)))
        given = next((z for z in conditions if holds(Independence(1 << a, 1 << b, z))), None)
        if given is None:
            near[a] |= 1 << b
            near[b] |= 1 << a
        else:
            separator[pair] = given

    def can_be_last(v: int) -> bool:
        """Pointing all its edges at v makes exactly the colliders that the separators ask for."""
        others = list(members(near[v] & left))
        pairs = (1 << a | 1 << b for a, b in combinations(others, 2))
        return not any(separator.get(pair, 0) >> v & 1 for pair in pairs) and all(
            separator[1 << v | 1 << w] >> u & 1
            for u in others
            for w in members(near[u] & left & ~near[v] & ~(1 << v))
        )

    arcs, left = {}, scope
    while left:
        last = max(filter(can_be_last, members(left)), default=None)
        if last is None:
            return None
        arcs[last] = near[last] & left
        left &= ~(1 << last)
    dag = Dag(arcs)
    return dag if is_perfect_map(dag, holds) else None


def lost_independences(before: Dag | Graph, after: Dag | Graph) -> Iterator[Independence]:
    """For each edge that a conversion adds, a separation of its ends that it destroys."""
    old, new = skeleton(before).neighbours, skeleton(after).neighbours
    around = before.parents if isinstance(before, Dag) else before.neighbours
    for a in sorted(new):
        for b in members(new[a] & ~old[a] & -(1 << a)):
            statements = (Independence(1 << a, 1 << b, around[v]) for v in (a, b))
            statement = next(s for s in statements if separates(before, s))
            for v in members(statement.given):
                smaller = statement._replace(given=statement.given & ~(1 << v))
                if separates(before, smaller):
                    statement = smaller
            yield statement


def _components(graph: Graph, nodes: int) -> Iterator[int]:
    while nodes:
        piece = component(graph, nodes)
        nodes &= ~piece
        yield piece
