"""All the inequalities that we know on a few variables: Shannon's, and conditional Ingleton."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import combinations

from cieq.kernel.data import Json
from cieq.kernel.entropy import ingleton, ingleton_conditions
from cieq.kernel.statements import Independence, Variables, union
from cieq.provers.identities import Identities, Term
from cieq.provers.placements import MAX_PLACED, Placement, bits, placements
from cieq.search.sets import subsets
from cieq.search.task import Search

_INGLETON_COST = 50  # so that a proof cites a theorem only where Shannon's inequalities fail


def elementary(size: int) -> list[Independence]:
    """The terms that generate Shannon's inequalities."""
    everything = (1 << size) - 1
    singles = [1 << v for v in range(size)]
    pairs = combinations(singles, 2)
    informations = [Independence(a, b, z) for a, b in pairs for z in subsets(everything & ~(a | b))]
    return informations + [Independence(a, a, everything & ~a) for a in singles]


@cache
def _shannon(size: int) -> Identities:
    identities = Identities()
    for statement in elementary(size):
        identities.add_nonnegative(statement)
    return identities


@cache
def _ingleton_theorems(size: int) -> list[tuple[int, Placement, int]]:
    """Each theorem on each choice of disjoint sets, after the bits of its conditions."""
    return [
        (bits(first) | bits(second), (x, y, z, u, c), number)
        for x, y, z, u, c in placements(size)
        for number, (first, second) in enumerate(ingleton_conditions(x, y, z, u, c), 1)
    ]


@lru_cache(maxsize=1 << 14)
def _ingleton_term(sets: Placement, number: int) -> Term:
    def write(identities: Identities, variables: Variables) -> Json:
        x, y, given = identities.lift(Independence(sets[0], sets[1], sets[4]))
        z, u, _ = identities.lift(Independence(sets[2], sets[3]))
        names = variables.names
        return {"ingleton": [*map(names, (x, y, z, u))], "given": names(given), "theorem": number}

    return Term("nonnegative", write, list(ingleton_conditions(*sets))[number - 1])


def cone(
    size: int, known: Iterable[Independence], lift: Callable[[Independence], Independence]
) -> Search[Identities]:
    """The non-negative terms. `known` are the statements that may serve as conditions."""
    yield size * size * 2**size / 2 + (6**size / 50 if size <= MAX_PLACED else 0)
    identities = _shannon(size).copy(lift)
    if size <= MAX_PLACED:
        unknown, seen = ~union(map(bits, known)), set()
        for sets, number in [t[1:] for t in _ingleton_theorems(size) if not t[0] & unknown]:
            x, y, z, u, c = sets
            if (symmetric := (x | y, min(x, y), z | u, min(z, u), c)) not in seen:
                seen.add(symmetric)
                identities.add(_ingleton_term(sets, number), ingleton(*sets), _INGLETON_COST)
    return identities


def implied(identities: Identities, size: int, deadline: float) -> Search[list[Independence]]:
    """The elementary terms that seem to be forced to 0, all from one program. Only a guide."""
    statements = elementary(size)
    program = identities.program.copy()
    upper = [float("inf")] * len(program.costs) + [1.0] * len(statements)
    program.costs = [0.0] * len(program.costs)
    for j in range(len(statements)):  # a second copy of each term, which earns 1 up to 1
        program.add_copy(j, -1)
    floats = yield from program.estimate({}, upper, deadline)
    earned = floats[-len(statements) :] if floats else ()
    return [s for s, x in zip(statements, earned, strict=False) if x > 0.5]
