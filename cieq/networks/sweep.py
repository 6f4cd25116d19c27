"""Does at once the eliminations that cost less to run than to plan."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np

from cieq.networks.circuit import Table, subscripts
from cieq.networks.elimination import eliminate
from cieq.networks.factor import ALL, Array
from cieq.networks.ordering import Order
from cieq.networks.pruning import FactorGraph, Observed

_AT_ONCE = 200  # products, up to which a whole query is one step
_OPERANDS = 30  # numpy takes few more

Part = tuple[str, Any]  # a scope and its numbers, which are None while they wait for a plan
_ONE: Part = "", np.ones((), object)


def sweep(
    graph: FactorGraph,
    tables: Iterable[Table],
    targets: str,
    observed: Observed,
    order: Order,
    cheap: int,
) -> list[tuple[str, Array]]:
    """Tables with the same sum onto the targets, after each step of at most `cheap` products.

    If no step is dearer, that is one table, on the targets that are not observed.
    """
    sources, size = graph.circuit.sources, graph.sizes.__getitem__
    parts: list[Part] = []
    for scope, slot, _ in tables:
        index: list[int | slice] = []
        free = ""
        for v in scope:
            if v in observed:
                index.append(observed[v])
            else:
                index.append(ALL)
                free += v
        cells = sources[slot].numerators
        parts.append((free, cells if free == scope else cells[(*index, ...)]))
    left: list[Part] = []
    waiting: set[str] = set()

    def sum_out(bucket: list[Part], v: str) -> Part:
        """With no variable, all but the targets."""
        scopes, arrays = zip(*bucket)  # noqa: B905
        if v and len(bucket) == 1 and v not in waiting and len(scopes[0]) > 1:
            return scopes[0].replace(v, ""), np.add.reduce(arrays[0], scopes[0].index(v))
        joint = "".join(dict.fromkeys("".join(scopes)))
        scope = joint.replace(v, "") if v else "".join([u for u in targets if u in joint])
        products = prod(map(size, joint)) * len(bucket)
        if v in waiting or products > cheap or len(bucket) > _OPERANDS:
            left.extend([part for part in bucket if part[1] is not None])
            waiting.update(scope, [""])
            return scope, None
        cells = np.einsum(subscripts(scopes, scope, joint), *arrays)
        return scope, cells if scope else np.array(cells, object)

    scopes = [part[0] for part in parts]
    if len(parts) > 9 or prod(map(size, set("".join(scopes)))) * len(parts) > _AT_ONCE:
        parts = eliminate(parts, order.towards(targets, scopes), sum_out)
        if len(parts) == 1 and not left:
            return parts
    last = sum_out(parts or [_ONE], "")
    return left or [last]
