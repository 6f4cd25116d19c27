"""Chooses how to answer a query, refuses it if it is too large, and runs it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import inf

from cieq.networks.arithmetic import cell_bytes
from cieq.networks.circuit import Circuit, Source, Table
from cieq.networks.conditioning import split_variable
from cieq.networks.elimination import eliminate
from cieq.networks.errors import ImpossibleEvidence, TooLarge
from cieq.networks.factor import Array
from cieq.networks.jobs import Job, by_cases, per_variable
from cieq.networks.ordering import Order, greedy_order, min_fill, min_weight, min_weighted_fill
from cieq.networks.program import Program
from cieq.networks.propagation import Propagation
from cieq.networks.pruning import ONE, FactorGraph, Observed
from cieq.networks.restriction import Restriction, widen
from cieq.networks.structured import Irregular, SharedTree
from cieq.networks.sweep import sweep

MEMORY = 3 << 30

_CHEAP = 4000  # products, up to which a step is run without a plan
# Ever slower heuristics, each with the products per step from which it is worth its time.
_HEURISTICS = ((min_weight, 600), (min_weighted_fill, 2500), (min_fill, 10_000))
_UNAVOIDABLE = 4  # products for each cell of a table, whatever the order
_TOGETHER = 256  # cells of the joint posterior, up to which all marginals are read off it
_FEW_TARGETS = 2
_LONG = 12_000  # products for each table, from which planning many small trees may pay
_DEAR = 200_000  # the same, for splitting into cases

Planner = Callable[[str, Observed], Job]  # from targets and evidence


class Engine:
    """Holds what does not depend on the query: one elimination order, and its tree."""

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.memory = graph, MEMORY
        self._shared: SharedTree | None = None
        separators: Mapping[str, Iterable[str]]
        try:
            self._shared = SharedTree(graph)
            separators = dict.fromkeys(self._shared.order, "")  # only small queries will need it
        except Irregular:
            graph.drop_impossible_states()
            scopes = [table[0] for table in graph.tables.values()]
            separators = greedy_order(scopes, graph.sizes, min_fill)
        self._order = Order(separators, graph.roots)
        self._constants = {v: 0 for v, size in graph.sizes.items() if size == 1}
        self._cell_bytes = cell_bytes(graph.bits)

    def weight(self, observed: Observed) -> Fraction:
        """The sum of the product of the factors, over all that agrees with the evidence."""
        graph = self.graph
        if tree := self._sharing(observed):
            with suppress(TooLarge):  # a plan keeps less in memory
                return Fraction(tree.weight(observed, self.memory), graph.denominator(graph.tables))
        tables = graph.relevant(observed)
        try:
            weights = self._weight(tables, graph.narrow(observed)).run()
        except ImpossibleEvidence:
            return Fraction(0)
        return Fraction(weights[""].item(), graph.denominator(tables))

    def joint(self, targets: str, observed: Observed) -> Array:
        """The targets' posterior, up to a constant."""
        if self._shared and len(targets) == 1 and targets not in observed:
            return self.marginals(targets, observed)[targets]
        job = self._whole_or_split(self._posterior, targets, self.graph.narrow(observed))
        return self.graph.widen(job.run()[targets], targets)

    def marginals(self, targets: str, observed: Observed) -> dict[str, Array]:
        """The posterior of each target, up to a constant. No target is observed."""
        if targets and (tree := self._sharing([*targets, *observed])):
            with suppress(TooLarge):
                return _possible(tree.marginals(targets, observed, self.memory))
        job = self._whole_or_split(self._cheapest, targets, self.graph.narrow(observed))
        return {v: self.graph.widen(weights, v) for v, weights in job.run().items()}

    def _sharing(self, variables: Iterable[str]) -> SharedTree | None:
        """The shared tree, unless pruning leaves less to do."""
        tree = self._shared
        return tree if tree and self.graph.needs_more(variables, 2 * len(tree.shapes)) else None

    def _weight(self, tables: dict[int, Table], observed: Observed) -> Job:
        return self._whole_or_split(partial(self._by_elimination, tables), "", observed)

    def _whole_or_split(self, plan: Planner, targets: str, observed: Observed) -> Job:
        try:
            whole = plan(targets, observed)
        except TooLarge:
            if split := self._by_cases(plan, targets, observed, inf):
                return split
            raise
        if whole.products <= _DEAR:  # most queries, which are spared a count of their tables
            return whole
        return self._by_cases(plan, targets, observed, whole.products) or whole

    def _by_cases(
        self, plan: Planner, targets: str, observed: Observed, products: float
    ) -> Job | None:
        """A split whose cases fit in memory and take fewer products than these, if one is found."""
        graph = self.graph
        tables = graph.relevant([*targets, *observed])
        if products < _DEAR * len(tables) or not (v := split_variable(graph, tables, observed)):
            return None
        above, cases = graph.relevant([v, *observed]), []
        for state in range(graph.sizes[v]):
            case = observed | {v: state}
            try:
                job = self._whole_or_split(plan, targets, case)
                cases.append([job, self._weight(above, case)] if targets else [job])
            except ImpossibleEvidence:
                continue
            except TooLarge:
                return None
        split = by_cases(cases)
        return split if split.products < products else None

    def _cheapest(self, targets: str, observed: Observed) -> Job:
        """One sweep onto all the targets, messages on one tree, or a plan for each few targets."""
        graph = self.graph
        every = len(targets) + len(observed) == len(graph.sizes)
        if not targets or (
            every and len(targets) < 20 and graph.circuit.cells(targets) <= _TOGETHER
        ):
            return per_variable([self._posterior(targets, observed)])
        together = None
        if len(targets) > _FEW_TARGETS:
            with suppress(TooLarge):
                together = per_variable([self._by_messages(targets, observed)])
        if together and together.products < _LONG * len(graph.tables):
            return together
        jobs: list[Job] = []
        products = 0
        try:
            for group in graph.lineages(targets, observed):
                if len(group) > _FEW_TARGETS:
                    new = [self._by_messages(group, observed, pruned=True)]
                else:
                    new = [self._posterior(v, observed, checked=bool(jobs)) for v in group]
                jobs += new
                products += sum([job.products for job in new])
                if together and products > together.products:
                    return together
        except TooLarge:
            if together:
                return together
            raise
        return per_variable(jobs)

    def _posterior(self, targets: str, observed: Observed, checked: bool = False) -> Job:
        """An elimination, after one that finds impossible evidence where pruning would hide it."""
        near = self.graph.requisite(targets, observed)
        far = not checked and self.graph.doubtful(observed, near)
        job = self._by_elimination(near, targets, observed)
        if not far:
            return job
        check = self._by_elimination(far, "", observed)
        return Job(check.products + job.products, lambda: check.run() and job.run())

    def _by_elimination(self, tables: dict[int, Table], targets: str, observed: Observed) -> Job:
        graph, fixed = self.graph, self._constants | observed if self._constants else observed
        cheap = min(_CHEAP, self.memory // (self._cell_bytes * len(tables) + 1))
        left = sweep(graph, tables.values(), targets, fixed, self._order, cheap)
        scope, cells = left[0]
        if len(left) == 1 and scope == targets:
            return Job(0, lambda: _possible({targets: cells}))
        circuit = Circuit(graph.sizes, share=False)
        rest: list[Table] = [(scope, circuit.load(Source(cells)), None) for scope, cells in left]
        restriction = Restriction(circuit, dict(enumerate(rest)))
        restriction.domains = {v: [fixed[v]] for v in targets if v in fixed}

        def plan(order: Collection[str]) -> Program:
            fork = circuit.fork()
            rest = eliminate(restriction.tables.values(), order, fork.sum_out)
            return Program(fork, {targets: fork.sum_out(rest, "")})

        order = self._order.towards(targets, [scope for scope, _ in left])
        return self._job(restriction, _improved(restriction, targets, lambda: plan(order), plan))

    @cached_property
    def _tree(self) -> Propagation | None:
        with suppress(TooLarge):
            return Propagation(self.graph.tables, self._order.variables, self.graph.circuit.fork())
        return None

    def _by_messages(self, targets: str, observed: Observed, pruned: bool = False) -> Job:
        """On the network's own tree, or on one for just the relevant tables."""
        graph, tree = self.graph, None if pruned else self._tree
        tables = graph.relevant([*targets, *observed]) if pruned else graph.tables.copy()
        restriction = Restriction((tree or graph).circuit.fork(), tables)
        changed = restriction.observe(self._constants | observed)

        def on(tree: Propagation, circuit: Circuit, changed: Iterable[int]) -> Program:
            fixed = {v for v, states in restriction.domains.items() if len(states) == 1}
            free = "".join([v for v in targets if v not in fixed])
            beliefs = tree.beliefs(circuit, restriction.tables, changed, free)
            return Program(circuit, beliefs | {v: ONE for v in targets if v in fixed})

        def first() -> Program | None:
            return on(tree, restriction.circuit.fork(), changed) if tree else None

        def plan(order: Collection[str]) -> Program:
            fork = restriction.circuit.fork()
            return on(Propagation(restriction.tables, order, fork), fork, ())

        return self._job(restriction, _improved(restriction, "", first, plan))

    def _job(self, restriction: Restriction, program: Program) -> Job:
        """Refuses a program that may not fit in memory."""
        if 3 * program.products * self._cell_bytes > self.memory:
            needed, cells = program.memory()
            if needed > self.memory:
                limit = f"above the limit of {self.memory / 2**30:g} GiB"
                raise TooLarge.table(
                    cells, f", and up to {needed / 2**30:,.1f} GiB in all, {limit}"
                )

        def run() -> dict[str, Array]:
            domains, sizes = restriction.domains, self.graph.sizes
            return {
                group: widen(cells, program.outputs[group][0], group, domains, sizes)
                for group, cells in _possible(program.run()).items()
            }

        return Job(program.products, run)


def _possible(weights: dict[str, Array]) -> dict[str, Array]:
    """The weights, of which the first have all the evidence in them, unless those are all 0."""
    if not any(next(iter(weights.values())).flat):
        raise ImpossibleEvidence
    return weights


def _improved(
    restriction: Restriction,
    keep: str,
    first: Callable[[], Program | None],
    plan: Callable[[Collection[str]], Program],
) -> Program:
    """The first plan, or while that is dear, a better one for this query's own tables."""
    best = None
    with suppress(TooLarge):
        best = first()
    for heuristic, worth in _HEURISTICS:
        if best and not _dear(best, restriction, worth):
            break
        if heuristic is min_weight and restriction.drop_impossible_states():
            restriction.fix_constants()
            best = None  # its tables are gone
        scopes = [table[0] for table in restriction.tables.values()]
        try:
            program = plan(greedy_order(scopes, restriction.circuit.sizes, heuristic, keep))
        except TooLarge:
            if not best and heuristic is min_fill:
                raise
            continue
        if not best or program.products < best.products:
            best = program
    assert best
    return best


def _dear(program: Program, restriction: Restriction, worth: int) -> bool:
    """Whether the arithmetic that a better order could save outweighs the search for it."""
    excess = program.products - worth * len(program.steps)
    sources = (restriction.circuit.sources[table[1]] for table in restriction.tables.values())
    return excess > 0 and excess > _UNAVOIDABLE * sum(source.numerators.size for source in sources)
