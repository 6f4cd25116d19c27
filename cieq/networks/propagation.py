"""Plans many marginals at once, by messages on a junction tree."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter

from cieq.networks.circuit import Circuit, Table
from cieq.networks.junction import Clique, above, clique_tree, collect, distribute
from cieq.networks.pruning import ONE

_MERGED_CELLS = 64  # a step costs more to plan than such a clique costs to multiply out


class Propagation:
    """A junction tree with its inward messages planned. Evidence replans only those it reaches."""

    def __init__(
        self, tables: Mapping[int, Table], order: Collection[str], circuit: Circuit
    ) -> None:
        self.circuit = circuit
        scopes = {at: table[0] for at, table in tables.items()}
        cliques = clique_tree(scopes, order, circuit.sizes, _MERGED_CELLS)
        self._root = cliques[-1]
        self._position = {clique: at for at, clique in enumerate(cliques)}
        self._owner = {at: clique for clique in cliques for at in clique.tables}
        # Each variable is read off the smallest clique or separator that has it.
        places = [(c.variables, c, False) for c in cliques]
        places += [(c.separator, c, True) for c in cliques]
        places.sort(key=lambda place: -circuit.cells(place[0]))
        self._home = {v: (clique, edge) for variables, clique, edge in places for v in variables}
        self._inward: dict[Clique, list[Table]] = {}
        collect(cliques, tables, circuit.project, self._inward)

    def beliefs(
        self, circuit: Circuit, tables: Mapping[int, Table], changed: Iterable[int], targets: str
    ) -> dict[str, Table]:
        """Tables for groups of the targets, and the weight of the evidence for the empty group.

        `circuit` is a fork of the tree's own, and `tables` differ from its at `changed`.
        """
        project, inward = circuit.project, self._inward.copy()
        collect(self._above([self._owner[at] for at in changed]), tables, project, inward)
        beliefs = {"": circuit.sum_out(inward[self._root] or [ONE], "")}
        groups: dict[tuple[Clique, bool], str] = {}
        for v in targets:
            groups[self._home[v]] = groups.get(self._home[v], "") + v

        def up_to_a_constant(held: list[Table], keep: Sequence[str]) -> list[Table]:
            return [table for table in project(held, keep) if table[0]]

        reached = self._above([clique for clique, _ in groups])
        outward = distribute(reached, tables, up_to_a_constant, inward)
        for (clique, edge), group in groups.items():
            if edge:
                held = inward[clique] + outward[clique]
            else:
                held = [tables[at] for at in clique.tables] + outward[clique]
                held += [table for child in clique.children for table in inward[child]]
            beliefs[group] = circuit.sum_out(project(held, group), "")
        return beliefs

    def _above(self, cliques: Iterable[Clique]) -> list[Clique]:
        """The cliques and all on their way to the root, each before its parent."""
        return sorted(above(cliques, attrgetter("parent")), key=self._position.__getitem__)
