"""Small linear codes by SAT, at any number of variables.

Each variable is 0 on a subspace, its kernel, and a set of variables on the intersection of theirs.
X ⊥ Y | Z holds exactly when the kernels of XZ and YZ together span that of Z.
"""

from functools import cache, partial
from itertools import permutations, product
from operator import mul

from cieq.kernel.codes import Linear
from cieq.kernel.statements import Independence, members
from cieq.kernel.witnesses import Table
from cieq.refuters.clauses import Encoding, Formula, first_model
from cieq.search.cores import Core
from cieq.search.task import Search, Task

_SPACES = [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3), (2, 5)]  # prime and dimension
_MAX_WORK = 400_000

Vector = tuple[int, ...]


@cache
def _geometry(prime: int, dimension: int) -> dict[Vector, list[tuple[Vector, Vector]]]:
    """The points of the projective space, each with the pairs of others that span it."""
    vectors = product(range(prime), repeat=dimension)
    points = [v for v in vectors if next(filter(None, v), 0) == 1]
    point = {tuple(k * a % prime for a in v): v for v in points for k in range(1, prime)}
    pairs: dict[Vector, list[tuple[Vector, Vector]]] = {v: [] for v in points}
    for (u, v), k in product(permutations(points, 2), range(1, prime)):
        pairs[point[tuple((a + k * b) % prime for a, b in zip(u, v, strict=True))]].append((u, v))
    return pairs


class Code(Formula):
    def __init__(self, size: int, prime: int, dimension: int) -> None:
        super().__init__()
        self.prime, self.pairs = prime, _geometry(prime, dimension)
        self.kernels = [{point: self.variable() for point in self.pairs} for _ in range(size)]

    def subspace(self, kernel: dict[Vector, int]) -> None:
        for point, pairs in self.pairs.items():
            for u, v in pairs:
                if u < v:
                    self.require(-kernel[u], -kernel[v], kernel[point])

    def _kernel(self, mask: int) -> dict[Vector, int]:
        kernels = [self.kernels[v] for v in members(mask)]
        return {point: self.all([kernel[point] for kernel in kernels]) for point in self.pairs}

    def _spanned(self, statement: Independence) -> list[list[int]]:
        """For each point, a clause: if it is in the kernel of Z, the other two span it."""
        x, y, z = statement
        xz, yz, common = self._kernel(x | z), self._kernel(y | z), self._kernel(z)
        return [
            [-common[p], xz[p], yz[p], *[self.all([xz[u], yz[v]]) for u, v in pairs]]
            for p, pairs in self.pairs.items()
        ]

    def satisfy(self, statement: Independence) -> None:
        for clause in self._spanned(statement):
            self.require(*clause)

    def violate(self, statement: Independence) -> None:
        """At the first point, since a change of basis takes any point there."""
        for literal in self._spanned(statement)[0]:
            self.require(-literal)

    def linear(self, model: set[int]) -> Linear:
        """Each variable gets all the forms that are 0 on its kernel."""
        forms = {}
        for v, kernel in enumerate(self.kernels):
            zeros = [point for point in kernel if kernel[point] in model]
            own = [f for f in kernel if not any(sum(map(mul, f, u)) % self.prime for u in zeros)]
            forms[v] = [{k: a for k, a in enumerate(form) if a} for form in own]
        return Linear(len(forms), self.prime, forms)


def _encoding(core: Core, goal: Independence, prime: int, dimension: int) -> Search[Encoding]:
    yield core.size * prime**dimension
    code = Code(core.size, prime, dimension)
    yield from code.each(code.kernels, code.subspace)
    yield from code.each([goal], code.violate)
    yield from code.each(core.facts, code.satisfy)
    return Encoding(code, code.linear)


def linear_code(task: Task) -> Search[Table | Linear | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    if not isinstance(goal := core.goal, Independence):
        return None
    builders = (partial(_encoding, core, goal, *space) for space in _SPACES)
    return (yield from first_model(task, builders, _MAX_WORK))
