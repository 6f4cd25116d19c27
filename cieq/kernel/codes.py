"""Counter-examples with too many rows to list: linear codes and XOR networks."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import isqrt

from cieq.errors import Rejected
from cieq.kernel.data import field, read_number
from cieq.kernel.separation import separates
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
from cieq.kernel.witnesses import MAX_WORK, Table, Witness, coded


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
