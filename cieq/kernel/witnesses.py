"""Counter-examples, and what it means for one to satisfy a statement."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import isqrt, prod
from typing import Any

from cieq.errors import Rejected
from cieq.kernel.data import field, read_number, read_numbers
from cieq.kernel.separation import component, separates, separations
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Plain,
    Variables,
    members,
    parts,
    require,
    union,
)

MAX_WORK = 2_000_000  # bounds each check whose cost can grow exponentially


class Witness:
    """A relation or a distribution. The variables outside `varying` are constant."""

    varying: int

    def satisfies(self, statement: Plain) -> bool:
        if isinstance(statement, Independence):
            live = self.varying & ~statement.given
            return not (statement.left & live and statement.right & live) or self.ci(statement)
        if isinstance(statement, Graph):
            return self.markov(statement)
        if isinstance(statement, Join) and len(statement.components) != 2:
            return self.joins(statement)
        return all(map(self.satisfies, parts(statement)))

    def violates(self, statement: Plain) -> bool:
        return not self.satisfies(statement)

    def ci(self, statement: Independence) -> bool:
        raise NotImplementedError

    def joins(self, statement: Join) -> bool:
        raise NotImplementedError

    def full_support(self) -> bool:
        raise NotImplementedError

    def markov(self, graph: Graph) -> bool:
        """The global Markov property. A constant may join any condition, so it can be ignored."""
        nodes = graph.scope & self.varying
        if self.full_support():  # then the local property implies the global one
            local = ((1 << v, near & nodes) for v, near in graph.neighbours.items())
            return all(self.satisfies(Independence(v, nodes & ~v, near)) for v, near in local)
        require(nodes.bit_count() <= 14, "too many variables to check a graph's separations")
        return all(map(self.satisfies, separations(graph, nodes)))


class Table(Witness):
    """Distinct rows, with weights that need not sum to 1, or with none for a relation.

    A row is an int that holds bit k of variable v's value at k * width + v, so that
    `row & table.spread(mask)` is its projection.
    """

    def __init__(self, width: int, rows: Sequence[int], weights: Sequence[Any] | None) -> None:
        self.width, self.rows, self.weights = width, rows, weights
        self.planes, self.varying = 0, 0
        differences, shift, top = union([row ^ rows[0] for row in rows]), 0, max(rows)
        while top >> shift:
            self.planes |= 1 << shift
            self.varying |= differences >> shift & ((1 << width) - 1)
            shift += width
        self._marginals: dict[int, dict[int, Any]] = {}

    @classmethod
    def of(
        cls,
        width: int,
        columns: Sequence[int],
        rows: Iterable[Sequence[int]],
        weights: Sequence[Any] | None,
    ) -> "Table":
        """From rows of small whole numbers. A column is a set of variables with equal values."""
        rows = list(rows)
        bits = {a: sum(1 << k * width for k in members(a)) for a in set().union(*rows)}
        packed = [sum([bits[a] * c for a, c in zip(row, columns, strict=True)]) for row in rows]
        return cls(width, packed, weights)

    def value(self, row: int, v: int) -> int:
        return sum(1 << k // self.width for k in members(row >> v & self.planes))

    def spread(self, mask: int) -> int:
        return mask * self.planes

    def marginal(self, mask: int) -> dict[int, Any]:
        """Each projected row with its weight. Without weights, with its number of rows."""
        mask &= self.varying
        totals = self._marginals.get(mask)
        if totals is None:
            totals = self._marginals[mask] = {}
            keep = mask * self.planes
            for row, weight in zip(self.rows, self.weights or [1] * len(self.rows), strict=True):
                row &= keep
                totals[row] = totals[row] + weight if row in totals else weight
        return totals

    def ci(self, statement: Independence) -> bool:
        x, y, z = (side & self.varying for side in statement)
        if len(self.rows) == 2:
            return bool(z or not x or not y)
        xyz, xz, yz = self.marginal(x | y | z), self.marginal(x | z), self.marginal(y | z)
        x, y, on_z = (x | z) * self.planes, (y | z) * self.planes, z * self.planes
        if self.weights is None:
            lefts = Counter([row & on_z for row in xz])
            return len(xyz) == sum([lefts[row & on_z] for row in yz])
        # The present cells of each z then sum to p(z)², which leaves no weight for an absent one.
        pz = self.marginal(z)
        return all(p * pz[row & on_z] == xz[row & x] * yz[row & y] for row, p in xyz.items())

    def cells(self, statement: Independence) -> Iterator[tuple[int, int, tuple[Any, ...]]]:
        """Each xz and yz that agree on z, with p(xyz), p(z), p(xz) and p(yz).

        p(xyz) is None when no row shows both.
        """
        x, y, z = (side & self.varying for side in statement)
        xyz, pz = self.marginal(x | y | z), self.marginal(z)
        on_z, shared = self.spread(z), self.spread(x & y)
        rights: dict[int, list[tuple[int, Any]]] = {}
        for b, q in self.marginal(y | z).items():
            rights.setdefault(b & on_z, []).append((b, q))
        for a, p in self.marginal(x | z).items():
            for b, q in rights[a & on_z]:
                yield a, b, (None if (a ^ b) & shared else xyz.get(a | b), pz[a & on_z], p, q)

    def invented(self, statement: Join) -> Iterator[int]:
        """The rows of the join of the components that the table lacks."""
        rest = [c & self.varying for c in statement.components]
        levels, scope = [], 0
        while rest:
            best = max(rest, key=lambda c: (c & scope).bit_count())
            rest = [c for c in rest if c != best]
            shared = self.spread(best & scope)
            index: dict[int, list[int]] = {}
            for row in self.marginal(best):
                index.setdefault(row & shared, []).append(row)
            levels.append((shared, index))
            scope |= best
        present, stack = self.marginal(scope), [(0, 0)]
        for _ in range(MAX_WORK + len(levels) * len(self.rows)):
            if not stack:
                return
            row, depth = stack.pop()
            if depth < len(levels):
                shared, index = levels[depth]
                stack += [(row | more, depth + 1) for more in index.get(row & shared, ())]
            elif row not in present:
                yield row
        raise Rejected("the join is too large to check")

    def joins(self, statement: Join) -> bool:
        return next(self.invented(statement), None) is None

    def markov(self, graph: Graph) -> bool:
        nodes = graph.scope & self.varying
        if len(self.rows) == 2:
            return component(graph, nodes) == nodes
        return super().markov(graph)

    def full_support(self) -> bool:
        return len(self.rows) == prod(len(self.marginal(1 << v)) for v in members(self.varying))


class Linear(Witness):
    """Each variable is the values of its linear forms at a uniform vector over GF(prime)."""

    def __init__(self, width: int, prime: int, forms: dict[int, list[dict[int, int]]]) -> None:
        self.width, self.prime, self.forms = width, prime, forms  # a form is {coordinate: factor}
        self.varying = union(1 << v for v, own in forms.items() if any(own))
        self._ranks, self._work = dict[int, int](), 0
        # A DAG's statements ask for ever larger sets, so the largest basis is kept and extended.
        self._spanned, self._basis = 0, dict[int, dict[int, int]]()

    def rank(self, mask: int) -> int:
        mask &= self.varying
        if mask not in self._ranks:
            basis, new, p = dict[int, dict[int, int]](), mask, self.prime
            if not self._spanned & ~mask:
                basis, new, self._spanned = self._basis, mask & ~self._spanned, mask
            for form in (form for v in members(new) for form in self.forms[v]):
                while form and (pivot := max(form)) in basis:
                    other = basis[pivot]
                    self._work += len(other) + len(form)
                    require(self._work <= 10 * MAX_WORK, "the code is too large to check")
                    a, b = other[pivot], form[pivot]
                    mixed = {k: a * form.get(k, 0) - b * other.get(k, 0) for k in form | other}
                    form = {k: factor % p for k, factor in mixed.items() if factor % p}
                if form:
                    basis[pivot] = form
            self._ranks[mask] = len(basis)
        return self._ranks[mask]

    def ci(self, statement: Independence) -> bool:
        x, y, z = statement
        return self.rank(x | z) + self.rank(y | z) == self.rank(x | y | z) + self.rank(z)

    def table(self) -> Table:
        """The code's rows, as a relation."""
        forms = [self.forms[v] for v in members(self.varying)]
        coordinates = sorted({k for own in forms for form in own for k in form})
        size = self.prime ** min(len(coordinates), 30) * sum(map(len, forms))
        require(size <= MAX_WORK, "the code has too many rows to list")
        rows: dict[tuple[object, ...], None] = {}
        for factors in product(range(self.prime), repeat=len(coordinates)):
            vector = dict(zip(coordinates, factors, strict=True))
            dots = ([sum(vector[k] * a for k, a in f.items()) for f in own] for own in forms)
            rows[tuple(tuple(dot % self.prime for dot in own) for own in dots)] = None
        return Table.of(self.width, [1 << v for v in members(self.varying)], coded(rows), None)

    def joins(self, statement: Join) -> bool:
        return self.table().joins(statement)  # ranks do not decide a cyclic join

    def full_support(self) -> bool:
        return self.rank(self.varying) == sum(self.rank(1 << v) for v in members(self.varying))


class XorNetwork(Witness):
    """Bits, each the XOR of its parents and of its own noise, which is 1 with a given chance.

    Without noise, the nodes that have no parents are fair coins. That is a linear code, in a
    form whose size is linear.

    `satisfies` and `violates` are both sufficient tests, and neither is the other's negation.
    """

    def __init__(self, parents: dict[int, int], noise: Fraction) -> None:
        self.parents, self.noise, self.dag = parents, noise, Dag(parents)
        self.varying = self.dag.scope

    def satisfies(self, statement: Plain) -> bool:
        families = self.parents.items()
        if isinstance(statement, Dag) and not self.varying & ~statement.scope:
            if all(not above & ~statement.parents[v] for v, above in families):
                return True
        elif isinstance(statement, Graph) and not self.varying & ~statement.scope:
            near = statement.neighbours
            pairs = (pair for v, up in families for pair in combinations([v, *members(up)], 2))
            if all(near[a] >> b & 1 for a, b in pairs):
                return True
        return super().satisfies(statement)

    def ci(self, statement: Independence) -> bool:
        return separates(self.dag, Independence(*(side & self.varying for side in statement)))

    def violates(self, statement: Plain) -> bool:
        """Whether the defining equation fails at the cell where every value is 0."""
        p = self.weight_of_zeros
        independences = (s for s in parts(statement) if isinstance(s, Independence))
        return any(p(x | z) * p(y | z) != p(x | y | z) * p(z) for x, y, z in independences)

    def weight_of_zeros(self, zeros: int) -> int:
        """P(these variables are all 0), times a constant."""
        flip, total = self.noise.as_integer_ratio()
        needed, later = {}, 0
        for v, parents in reversed(self.parents.items()):
            needed[v], later = later, later | parents
        states = {0: 1}
        for v, parents in self.parents.items():
            require(len(states) * len(self.parents) <= MAX_WORK, "the network is too wide to check")
            following: Counter[int] = Counter()
            for (state, weight), bit in product(states.items(), (0,) if zeros >> v & 1 else (0, 1)):
                odd = ((state & parents).bit_count() + bit) % 2
                if chance := (flip if odd else total - flip) if flip or parents else 1:
                    following[(state | bit << v) & needed[v]] += weight * chance
            states = following
        return sum(states.values())

    def joins(self, statement: Join) -> bool:
        raise Rejected("an XOR network says nothing of joins")

    def full_support(self) -> bool:
        return self.noise > 0


def coded(rows: Iterable[Sequence[object]]) -> list[list[int]]:
    """The rows with each column's values numbered 0, 1, … in order of appearance."""
    rows = list(rows)
    codes: list[dict[object, int]] = [{} for _ in rows[0]]
    return [[c.setdefault(a, len(c)) for c, a in zip(codes, row, strict=True)] for row in rows]


def read_table(data: object, variables: Variables, weighted: bool) -> Table:
    columns = [variables.mask([name]) for name in field(data, "columns", list)]
    require(len(set(columns)) == len(columns), "a column appears twice")
    rows = field(data, "rows", list)
    require(rows, "a table has at least one row")
    require(
        all(type(row) is list and len(row) == len(columns) for row in rows)
        and {type(a) for row in rows for a in row} <= {int, str},
        "each row has one whole number or string for each column",
    )
    weights = None
    if weighted:
        weights, total = read_numbers(field(data, "weights", list))
        require(len(weights) == len(rows), "each row has one weight")
        require(min(weights) > 0 and sum(weights) == total, "weights are above 0 and sum to 1")
    else:
        require(isinstance(data, dict) and not data.get("weights"), "a relation has no weights")
    table = Table.of(len(variables.all), columns, coded(rows), weights)
    require(len(set(table.rows)) == len(rows), "a row appears twice")
    return table


def read_linear(data: object, variables: Variables) -> Linear:
    p = field(data, "prime", int)
    require(
        1 < p < 2**32 and all(p % d for d in range(2, isqrt(p) + 1)), f"{p} is not a small prime"
    )
    named = field(data, "forms", dict)
    require(all(type(own) is list for own in named.values()), "a variable has a list of forms")
    every = [form for own in named.values() for form in own]
    require(
        all(
            type(f) is list and len(f) == len(every[0]) and {*map(type, f)} <= {int} for f in every
        ),
        "forms are lists of whole numbers, all of one length",
    )
    forms = {
        variables.mask([v]).bit_length() - 1: [
            {k: a % p for k, a in enumerate(f) if a % p} for f in own
        ]
        for v, own in named.items()
    }
    return Linear(len(variables.all), p, forms)


def read_xor_network(data: object, variables: Variables, weighted: bool) -> XorNetwork:
    noise = Fraction(read_number(field(data, "noise", str)))
    require(0 <= noise < 1 and noise.denominator <= 1000, "noise is a short fraction in [0, 1)")
    require(weighted or not noise, "a relation has no noise")
    parents, earlier = {}, 0
    for node in field(data, "nodes", list):
        bit, above = variables.mask([field(node, "name", str)]), variables.mask(node.get("parents"))
        require(not bit & earlier and not above & ~earlier, "a node comes once, after its parents")
        parents[bit.bit_length() - 1] = above
        earlier |= bit
    return XorNetwork(parents, noise)
