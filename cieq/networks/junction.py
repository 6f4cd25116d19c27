"""Junction trees, and Shafer–Shenoy's messages on them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import TypeVar

from cieq.networks.elimination import eliminate
from cieq.networks.errors import TooLarge

MAX_CLIQUE = 64  # variables

T = TypeVar("T")
# Tables whose product is that of the given ones, summed onto some variables.
Project = Callable[[list[T], Sequence[str]], list[T]]


@dataclass(eq=False, slots=True)
class Clique:
    """`separator` is what it shares with its parent. `tables` are positions among the factors."""

    variables: tuple[str, ...]
    separator: tuple[str, ...]
    tables: list[int] = field(default_factory=list)
    children: list["Clique"] = field(default_factory=list, repr=False)
    parent: "Clique | None" = field(default=None, repr=False)


_Part = tuple[Sequence[str], Clique | int]  # a message or a table, with its variables


def clique_tree(
    scopes: Mapping[int, Sequence[str]],
    order: Collection[str],
    sizes: Mapping[str, int],
    merged_cells: int = 0,
) -> list[Clique]:
    """The maximal cliques that the order makes, each before its parent, in one tree.

    Neighbours whose union has at most `merged_cells` cells become one clique.
    """
    cliques: dict[Clique, None] = {}

    def gather(bucket: list[_Part], variable: str) -> _Part:
        variables = {v: None for scope, _ in bucket for v in scope}
        if len(variables) > MAX_CLIQUE:
            raise TooLarge.table(prod(map(sizes.__getitem__, variables)))
        clique = Clique((), tuple([v for v in variables if v != variable]))
        for scope, part in bucket:
            if isinstance(part, int):
                clique.tables.append(part)
                continue
            union = dict.fromkeys(part.variables) | variables
            if len(scope) == len(variables) or prod(map(sizes.__getitem__, union)) <= merged_cells:
                variables = union
                clique.tables += part.tables
                clique.children += part.children
                del cliques[part]
            else:
                clique.children.append(part)
        clique.variables = tuple(variables)
        cliques[clique] = None
        return clique.separator, clique

    tables: list[_Part] = [(scope, at) for at, scope in scopes.items()]
    gather(eliminate(tables, order, gather), "")  # joins the unconnected parts, by empty separators
    for clique in cliques:
        for child in clique.children:
            child.parent = clique
    return list(cliques)


def collect(
    cliques: Iterable[Clique],
    tables: Mapping[int, T],
    project: Project[T],
    inward: dict[Clique, list[T]],
) -> None:
    """Set the message from each of these cliques to its parent."""
    for clique in cliques:
        held = [tables[at] for at in clique.tables]
        for child in clique.children:
            held += inward[child]
        inward[clique] = project(held, clique.separator)


def distribute(
    cliques: Sequence[Clique],
    tables: Mapping[int, T],
    project: Project[T],
    inward: Mapping[Clique, list[T]],
) -> dict[Clique, list[T]]:
    """The message to each of these cliques from its parent, which must be among them."""
    outward: dict[Clique, list[T]] = {clique: [] for clique in cliques}

    def send(held: list[T], children: list[Clique], variables: Sequence[str]) -> None:
        """Each child gets all but its own message. Halving keeps many children cheap."""
        if len(children) > 4:
            halves = children[: len(children) // 2], children[len(children) // 2 :]
            for half, others in (halves, halves[::-1]):
                more = [table for child in others for table in inward[child]]
                send(project(held + more, variables), half, variables)
            return
        for child in children:
            more = [table for other in children if other is not child for table in inward[other]]
            outward[child] = project(held + more, child.separator)

    for clique in reversed(cliques):
        if clique.children:
            held = [tables[at] for at in clique.tables] + outward[clique]
            heard = []
            for child in clique.children:
                if child in outward:
                    heard.append(child)
                else:
                    held += inward[child]
            send(held, heard, clique.variables)
    return outward


def above(parts: Iterable[T], parent: Callable[[T], T | None]) -> set[T]:
    """These parts of a tree, and all on their way to its root."""
    found: set[T] = set()
    part: T | None
    for part in parts:
        while part is not None and part not in found:
            found.add(part)
            part = parent(part)
    return found
