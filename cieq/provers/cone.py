"""All the inequalities that we know on a few variables: Shannon's, and conditional Ingleton."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import combinations, product

from cieq.kernel.data import Json
from cieq.kernel.entropy import ingleton, ingleton_conditions
from cieq.kernel.statements import Independence, Variables, members, union
from cieq.provers.identities import Identities, Term
from cieq.search.sets import subsets
from cieq.search.task import Search

MAX_INGLETON = 6  # variables; there are about 6^n ways to pick the sets
_INGLETON_COST = 50  # so that a proof cites a theorem only where Shannon's inequalities fail

_Sets = tuple[int, int, int, int, int]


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


@lru_cache(maxsize=1 << 14)
def _bits(statement: Independence) -> int:
    """One bit for each a ⊥ b | K, with a ≠ b, that follows. The statement holds if they all do."""
    x, y, z = statement
    return union(
        1 << ((z | more) * MAX_INGLETON + min(a, b)) * MAX_INGLETON + max(a, b)
        for a, b in product(members(x), members(y))
        if a != b
        for more in subsets((x | y) & ~(1 << a | 1 << b))
    )


@cache
def _ingleton_theorems(size: int) -> list[tuple[int, _Sets, int]]:
    """Each theorem on each choice of disjoint sets, after the bits of its conditions."""
    choices: list[tuple[int, ...]] = [()]
    for may_be_empty in (False, False, False, False, True):
        free = (((1 << size) - 1) & ~sum(sets) for sets in choices)
        choices = [
            (*sets, s)
            for sets, rest in zip(choices, free, strict=True)
            for s in subsets(rest)
            if s or may_be_empty
        ]
    return [
        (_bits(first) | _bits(second), (x, y, z, u, c), number)
        for x, y, z, u, c in choices
        for number, (first, second) in enumerate(ingleton_conditions(x, y, z, u, c), 1)
    ]


@lru_cache(maxsize=1 << 14)
def _ingleton_term(sets: _Sets, number: int) -> Term:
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
    yield size * size * 2**size / 2 + (6**size / 50 if size <= MAX_INGLETON else 0)
    identities = _shannon(size).copy(lift)
    if size <= MAX_INGLETON:
        unknown, seen = ~union(map(_bits, known)), set()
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
