"""Derivations on few variables, by closing all statements a ⊥ b | K at once.

The proofs are longer than those from maximal statements. But the cost does not grow with the
number of premises, and a failure shows that no derivation exists.
"""

from functools import cache
from itertools import permutations, product

from cieq.kernel.statements import Independence, members
from cieq.search.cores import Core
from cieq.search.proofs import Step, contract, entails, intersect, weaken
from cieq.search.task import Search

MAX_BLOCKS = 14

# table[a][b] has bit K when a ⊥ b | K is known. table[a][a] holds the FDs K → a.
_Table = list[list[int]]


def _between(least: int, most: int) -> int:
    """The bits of the sets that lie between two."""
    bits = 1 << least
    for v in members(most & ~least):
        bits |= bits << (1 << v)
    return bits


def _conditions(statement: Independence, a: int, b: int, everything: int) -> int:
    x, y, z = statement
    return _between(z, (everything if x == y else x | y | z) & ~(1 << a | 1 << b))


def _next(table: _Table, positive: bool) -> _Table:
    """All that one more rule gives."""
    size, new = len(table), [row.copy() for row in table]
    without = [_between(0, (1 << size) - 1 ^ 1 << v) for v in range(size)]
    for a, c in permutations(range(size), 2):
        own = table[a]
        determined = own[a] & without[c]
        new[a][c] |= determined
        new[a][a] |= determined << (1 << c) | (positive and own[a] != 0)
        for b in range(size):
            if b != c:
                first = own[c] | (own[c] >> (1 << b) if positive and a != b else 0)
                both = first & own[b] >> (1 << c) & without[b] & without[c]  # a ⊥ b, c | K
                new[a][b] |= both
                new[a][c] |= both << (1 << b) if a != b else 0
    return [[new[a][b] | new[b][a] for b in range(size)] for a in range(size)]


def elementary_derivation(core: Core, goal: Independence, positive: bool) -> Search[Step | None]:
    size, everything = core.size, (1 << core.size) - 1
    tables = [[[0] * size for _ in range(size)]]
    for fact in core.facts:
        yield size * fact.left.bit_count() * fact.right.bit_count()
        for a, b in product(members(fact.left), members(fact.right)):
            tables[0][b][a] = tables[0][a][b] = tables[0][a][b] | _conditions(
                fact, a, b, everything
            )
    pairs = product(members(goal.left), members(goal.right))
    wanted = [(a, b, _conditions(goal, a, b, everything)) for a, b in pairs]
    while any(bits & ~tables[-1][a][b] for a, b, bits in wanted):
        yield size**3 * (0.6 + 2**size / 5000)
        tables.append(_next(tables[-1], positive))
        if tables[-1] == tables[-2]:
            return None
    return _explain(core, tables, goal, positive)


def _explain(core: Core, tables: list[_Table], goal: Independence, positive: bool) -> Step:
    def lifted(x: int, y: int, w: int, z: int) -> tuple[int, int, int, int]:
        return core.lift(x), core.lift(y), core.lift(w), core.lift(z) | core.context

    @cache
    def elementary(a: int, b: int, z: int) -> Step:
        """A step that entails a ⊥ b | Z, from what was known one round earlier."""
        level = next(i for i, table in enumerate(tables) if table[a][b] >> z & 1)
        if not level:
            wanted = Independence(1 << a, 1 << b, z)
            return next(core.cite(fact) for fact in core.facts if entails(fact, wanted))
        for x, y in ((a, b), (b, a)):
            known = tables[level - 1][x]
            if known[x] & _between(0, z):
                return elementary(x, x, next(members(known[x] & _between(0, z))))
            if known[x] and positive:
                given = next(members(known[x]))
                fd = weaken(
                    elementary(x, x, given),
                    core.lift_statement(Independence(1 << x, 1 << x, given)),
                )
                return Step("constancy", Independence(core.blocks[x], core.blocks[x]), fd)
            for c in (c for c in range(core.size) if c not in (x, y)):
                rest = z & ~(1 << c)
                for p, q in ((c, y), (y, c)):
                    if p != x and known[q] >> (rest | 1 << p) & 1:
                        second, sets = (x, q, rest | 1 << p), lifted(1 << x, 1 << p, 1 << q, rest)
                        if known[p] >> rest & 1:
                            return contract(elementary(x, p, rest), elementary(*second), *sets)
                        if positive and q != x and known[p] >> (rest | 1 << q) & 1:
                            return intersect(
                                elementary(x, p, rest | 1 << q), elementary(*second), *sets
                            )
        raise AssertionError("every statement in a table has a source in the one before")

    def whole(x: int, y: int, z: int) -> Step:
        if x.bit_count() > y.bit_count():
            x, y = y, x
        first = y & -y
        if not x:
            return Step("trivial", Independence(0, 0))
        if y == first:
            return elementary(x.bit_length() - 1, y.bit_length() - 1, z)
        halves = whole(x, first, z), whole(x & ~first, y ^ first, z | first)
        return contract(*halves, *lifted(x, first, y ^ first, z))

    return weaken(whole(*goal), core.lift_statement(goal))
