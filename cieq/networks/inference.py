"""Chooses how to answer a query, refuses it if it is too large, and runs it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cieq.networks.circuit import AT_ONCE, Circuit, Table
from cieq.networks.elimination import eliminate
from cieq.networks.errors import ImpossibleEvidence, TooLarge
from cieq.networks.factor import Array
from cieq.networks.ordering import greedy_order, min_fill, min_weight, min_weighted_fill
from cieq.networks.program import Program, cell_bytes
from cieq.networks.propagation import Propagation
from cieq.networks.pruning import ONE, FactorGraph, Observed
from cieq.networks.restriction import ALL, Restriction

MEMORY = 3 << 30

# Ever slower heuristics, each with the products per step from which it is worth its time.
_HEURISTICS = ((min_weight, 600), (min_weighted_fill, 2500), (min_fill, 10_000))
_UNAVOIDABLE = 4  # products for each cell of a table, whatever the order
_HUB = 64  # slicing a variable out of more tables would replan too many messages
_TINY = 1024  # cells
_FEW_TARGETS = 2
_LONG = 20_000_000  # products, from which planning one elimination per variable may pay


class Job(NamedTuple):
    """A planned query. Each output of its program stands for one group of variables."""

    restriction: Restriction
    groups: list[str]
    program: Program

    @classmethod
    def of(cls, restriction: Restriction, circuit: Circuit, outputs: dict[str, Table]) -> "Job":
        return cls(restriction, [*outputs], Program(circuit, [*outputs.values()]))


class Engine:
    """Holds what does not depend on the query: one elimination order, and its junction tree."""

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.memory = graph, MEMORY
        self._constants = {v: 0 for v, size in graph.sizes.items() if size == 1}
        scopes = [table[0] for table in graph.tables.values()]
        self._order = greedy_order(scopes, graph.sizes, min_fill)
        self._rank = {v: at for at, v in enumerate(self._order)}
        self._structured = self._repeats_itself()
        # A tiny network is one clique. Slicing its table takes less time than planning would.
        self._whole: Array | None = None
        if len(graph.sizes) < 12 and graph.circuit.cells(graph.sizes) <= _TINY:
            with suppress(ImpossibleEvidence):
                self._whole = self.joint("".join(graph.sizes), {})

    def _repeats_itself(self) -> bool:
        """Whether the whole junction tree comes down to far fewer steps than there are tables.

        Then even one posterior takes the tree, and skips the branches that hold no evidence.
        """
        few = len(self.graph.tables) // 10
        if 2 * len(self.graph.circuit.sources) > few or not self._tree:
            return False
        steps = self._tree.circuit.steps
        return len(steps) < few and sum(products for *_, products in steps) < 500 * few

    @cached_property
    def _tree(self) -> Propagation | None:
        with suppress(TooLarge):
            return Propagation(self.graph.tables, self._order, self.graph.circuit.fork())
        return None

    def weight(self, observed: Observed) -> Fraction:
        """The sum of the product of the factors, over all that agrees with the evidence."""
        try:
            job = self._by_messages("", observed) if self._structured else None
            job = job or self._by_elimination(self.graph.relevant(observed), "", observed)
            weight: int = self._run([job])[""].item()
        except ImpossibleEvidence:
            return Fraction(0)
        return weight * job.program.scale(job.program.outputs[0])

    def joint(self, targets: str, observed: Observed) -> Array:
        """The targets' posterior, up to a constant."""
        if self._whole is not None and observed.keys().isdisjoint(targets):
            free = "".join([v for v in self.graph.sizes if v not in observed])
            cells = self._whole[(*[observed.get(v, ALL) for v in self.graph.sizes], ...)]
            if not np.count_nonzero(cells):
                raise ImpossibleEvidence
            axes = range(len(free)), [*map(free.index, targets)]
            return np.asarray(np.einsum(cells, *axes), object)
        if self._structured and len(targets) == 1 and targets not in observed:
            return self.marginals(targets, observed)[targets]
        return self._run(self._posterior(targets, observed))[targets]

    def marginals(self, targets: str, observed: Observed) -> dict[str, Array]:
        """The posterior of each target, up to a constant. No target is observed."""
        if self._whole is not None:
            groups = {targets: self.joint(targets, observed)}
        else:
            groups = self._run(self._cheapest(targets, observed))
        marginals = {}
        for group, cells in groups.items():
            for at, v in enumerate(group):
                others = *range(at), *range(at + 1, len(group))
                marginals[v] = np.add.reduce(cells, others) if others else cells
        return marginals

    def _cheapest(self, targets: str, observed: Observed) -> list[Job]:
        """Messages on a junction tree, or one elimination per target."""
        together = None
        if self._structured or len(targets) > _FEW_TARGETS:
            with suppress(TooLarge):
                together = self._affordable(self._by_messages(targets, observed))
        if together and together.program.products < _LONG:
            return [together]
        jobs: list[Job] = []
        products = 0
        for v in targets or [""]:
            jobs += self._posterior(v, observed, checked=bool(jobs))
            products += jobs[-1].program.products
            if together and products > together.program.products:
                return [together]
        return jobs

    def _posterior(self, targets: str, observed: Observed, checked: bool = False) -> list[Job]:
        """An elimination, after one that finds impossible evidence where pruning would hide it."""
        near = self.graph.requisite(targets, observed)
        far = not checked and self.graph.doubtful(observed, near)
        jobs = [self._by_elimination(far, "", observed)] if far else []
        return [*jobs, self._by_elimination(near, targets, observed)]

    def _restrict(
        self, circuit: Circuit, tables: dict[int, Table], observed: Observed
    ) -> tuple[Restriction, set[int]]:
        """The tables with the evidence entered, and the positions of those that it changed."""
        observed = self._constants | dict(observed) if self._constants else observed
        changed = {at for v in observed for at in self.graph.holders[v] if at in tables}
        restriction = Restriction(circuit.fork(), tables)
        restriction.observe(observed, changed)
        return restriction, changed

    def _by_elimination(self, tables: dict[int, Table], targets: str, observed: Observed) -> Job:
        restriction, _ = self._restrict(self.graph.circuit, tables, observed)
        circuit = restriction.circuit
        variables = set("".join([table[0] for table in tables.values()]))
        order = sorted(variables.difference(targets), key=self._rank.__getitem__)
        if len(variables) < 8 and circuit.cells(variables) <= AT_ONCE:
            result = circuit.sum_out([*tables.values()] or [ONE], "".join(order))
            return Job.of(restriction, circuit, {targets: result})

        def plan(order: Sequence[str]) -> Job:
            fork = circuit.fork()
            rest = eliminate(tables.values(), order, fork.sum_out)
            return Job.of(restriction, fork, {targets: fork.sum_out(rest or [ONE], "")})

        return _improved(restriction, targets, lambda: plan(order), plan)

    def _by_messages(self, targets: str, observed: Observed) -> Job:
        graph, tree = self.graph, self._tree
        hubs = [v for v in observed if self._structured and len(graph.holders[v]) > _HUB]
        sliced = {v: state for v, state in observed.items() if v not in hubs}
        base = tree.circuit if tree else graph.circuit
        restriction, changed = self._restrict(base, graph.tables.copy(), sliced)
        for v in hubs:
            if v not in self._constants:
                changed.add(at := graph.own.get(v, graph.holders[v][0]))
                restriction.exclude(at, v, observed[v])

        def on(tree: Propagation, circuit: Circuit, changed: Iterable[int]) -> Job:
            fixed = {v for v, states in restriction.domains.items() if len(states) == 1}
            free = "".join([v for v in targets if v not in fixed])
            beliefs = tree.beliefs(circuit, restriction.tables, changed, free)
            beliefs |= {v: ONE for v in targets if v in fixed}
            return Job.of(restriction, circuit, beliefs)

        def first() -> Job | None:
            return on(tree, restriction.circuit.fork(), changed) if tree else None

        def plan(order: Sequence[str]) -> Job:
            fork = restriction.circuit.fork()
            return on(Propagation(restriction.tables, order, fork), fork, ())

        return _improved(restriction, "", first, plan)

    def _affordable(self, job: Job) -> Job:
        if 3 * job.program.products * cell_bytes(self.graph.bits) > self.memory:
            needed, cells = job.program.memory()
            if needed > self.memory:
                sizes = (
                    f"{needed / 2**30:,.1f} GiB in all, above the limit of {self.memory / 2**30:g}"
                )
                raise TooLarge.table(cells, f", and up to {sizes} GiB")
        return job

    def _run(self, jobs: Sequence[Job]) -> dict[str, Array]:
        for job in jobs:
            self._affordable(job)
        results = {}
        for restriction, groups, program in jobs:
            outputs = program.run(compare=self._structured)
            if not np.count_nonzero(outputs[0]):  # the first output has all the evidence in it
                raise ImpossibleEvidence
            for group, table, cells in zip(groups, program.outputs, outputs, strict=True):
                results[group] = restriction.widen(cells, table[0], group)
        return results


def _improved(
    restriction: Restriction,
    keep: str,
    first: Callable[[], Job | None],
    plan: Callable[[Sequence[str]], Job],
) -> Job:
    """The first plan, or while that is dear, a better one for this query's own tables."""
    best = None
    with suppress(TooLarge):
        best = first()
    for heuristic, worth in _HEURISTICS:
        if best and not _dear(best.program, restriction, worth):
            break
        if heuristic is min_weight and restriction.drop_impossible_states():
            best = None  # its tables are gone
        scopes = [table[0] for table in restriction.tables.values()]
        try:
            job = plan(greedy_order(scopes, restriction.circuit.sizes, heuristic, keep))
        except TooLarge:
            if not best and heuristic is min_fill:
                raise
            continue
        if not best or job.program.products < best.program.products:
            best = job
    assert best
    return best


def _dear(program: Program, restriction: Restriction, worth: int) -> bool:
    """Whether the arithmetic that a better order could save outweighs the search for it."""
    excess = program.products - worth * len(program.steps)
    sources = (restriction.circuit.sources[table[1]] for table in restriction.tables.values())
    return excess > 0 and excess > _UNAVOIDABLE * sum(source.numerators.size for source in sources)
