"""Greedy elimination orders."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import prod

Adjacency = dict[str, set[str]]
Heuristic = Callable[[str, Adjacency, Mapping[str, int]], tuple[int, ...]]

_HUB = 48  # scoring a variable with more neighbours would make the search quadratic


def adjacency(scopes: Iterable[Iterable[str]]) -> Adjacency:
    """The graph that links the variables of each scope. Each is its own neighbour too."""
    graph: Adjacency = {}
    for scope in scopes:
        for v in scope:
            graph.setdefault(v, set()).update(scope)
    return graph


def min_weight(v: str, graph: Adjacency, sizes: Mapping[str, int]) -> tuple[int, ...]:
    """The cells of the variable's clique."""
    return (prod(map(sizes.__getitem__, graph[v])),)


def min_fill(v: str, graph: Adjacency, sizes: Mapping[str, int]) -> tuple[int, ...]:
    """The edges that eliminating the variable adds, then the cells of its clique."""
    clique = graph[v]
    return sum([len(clique - graph[u]) for u in clique]), *min_weight(v, graph, sizes)


def min_weighted_fill(v: str, graph: Adjacency, sizes: Mapping[str, int]) -> tuple[int, ...]:
    """As `min_fill`, where an edge counts as the product of the sizes of its ends."""
    clique, size = graph[v], sizes.__getitem__
    fill = sum([size(u) * sum(map(size, clique - graph[u])) for u in clique])
    return fill, *min_weight(v, graph, sizes)


def greedy_order(
    scopes: Iterable[Iterable[str]],
    sizes: Mapping[str, int],
    heuristic: Heuristic,
    keep: Iterable[str] = (),
    first: Sequence[str] = (),
) -> Adjacency:
    """The variables of the scopes but `keep`, each with the neighbours that it has in its turn.

    First come those in `first`, then always the lowest score. Ties go to the lower name, so equal
    parts of a network are eliminated in the same way.
    """
    graph = adjacency(scopes)
    turn = {v: at - len(first) for at, v in enumerate(first)}

    def entry(v: str) -> tuple[int, tuple[int, ...], str]:
        tier = turn.get(v) or len(graph[v]) > _HUB
        return tier, () if tier else heuristic(v, graph, sizes), v

    current = {v: entry(v) for v in graph.keys() - keep}
    heap = list(current.values())
    heapify(heap)
    order: Adjacency = {}
    while current:
        tier, _, v = best = heappop(heap)
        if current.get(v) is not best:
            continue
        if tier > 0:  # only hubs are left, and no order can help
            return order | {u: set() for u in sorted(current)}
        del current[v]
        clique = order[v] = graph.pop(v)
        clique.remove(v)
        for u in clique:
            graph[u].remove(v)
            graph[u] |= clique
        for u in clique:
            if u in current:
                current[u] = entry(u)
                heappush(heap, current[u])
    return order


class Order:
    """One order for a whole network, from which each query gets its own without a search."""

    def __init__(self, separators: Mapping[str, Iterable[str]], roots: Iterable[str]) -> None:
        self.variables, self._roots = list(separators), set(roots)
        self._rank = {v: at for at, v in enumerate(separators)}.__getitem__
        self._separators = {v: "".join(sorted(s, key=self._rank)) for v, s in separators.items()}

    def towards(self, targets: str, scopes: Iterable[str]) -> list[str]:
        """The other variables of the scopes, as if the tree had its root at the first target."""
        uses = Counter("".join(scopes))
        # A root with one child adds no edge.
        first = [v for v in uses if uses[v] == 2 and v in self._roots]
        path = v = targets[:1]
        while separator := self._separators.get(v):
            path, v = path + separator, separator[0]
        last = [v for v in reversed(dict.fromkeys(path)) if v in uses]
        order = dict.fromkeys([*first, *sorted(uses.keys() - last, key=self._rank), *last])
        return [v for v in order if v not in targets]
