"""The definitions, written out as naively as possible, and strategies for questions."""

from itertools import product

from hypothesis import strategies as st

from cieq.kernel.statements import Independence, Join, Variables, members


def variables(size):
    return Variables(f"X{v}" for v in range(size))


def project(row, mask):
    return tuple(row[v] for v in members(mask))


def holds(table, statement, weighted):
    """`table` maps each row, a tuple, to its weight."""
    if isinstance(statement, Join):
        domains = [{row[v] for row in table} for v in range(len(next(iter(table))))]
        seen = {c: {project(row, c) for row in table} for c in (*statement[0], statement.scope)}
        return all(
            project(row, statement.scope) in seen[statement.scope]
            for row in product(*domains)
            if all(project(row, c) in seen[c] for c in statement.components)
        )
    x, y, z = statement

    def p(*conditions):
        agreeing = (
            w
            for r, w in table.items()
            if all(project(r, m) == project(s, m) for s, m in conditions)
        )
        return sum(agreeing)

    for a, b in product(table, repeat=2):
        if project(a, z) == project(b, z):
            joint = p((a, x | z), (b, y | z))
            if not joint or (weighted and joint * p((a, z)) != p((a, x | z)) * p((b, y | z))):
                return False
    return True


def elementary_parts(statement):
    x, y, z = statement.normal()
    return {
        (min(a, b), max(a, b), given)
        for a in members(x)
        for b in members(y)
        for given in range(statement.scope + 1)
        if given & z == z and not given & ~statement.scope and not given & (1 << a | 1 << b)
    }


def semigraphoid(size, premises, intersection=False):
    """The elementary statements (a, b, K) that have a derivation. (a, a, K) is the FD K → a."""
    known = set().union(*map(elementary_parts, premises))

    def has(a, b, given):
        return (min(a, b), max(a, b), given) in known

    while True:
        new = set()
        for a, b, c, given in product(range(size), range(size), range(size), range(1 << size)):
            if given & (1 << a | 1 << b):
                continue
            if has(a, a, given):
                new.add((a, b, given))
                new.update([(a, a, given | 1 << b)] if a != b else [])
                new.update([(a, a, 0)] if intersection else [])
            if given >> c & 1 or c in (a, b):
                continue
            # Contraction, and then both weakenings of its result.
            first = has(a, c, given) or (intersection and a != b and has(a, c, given | 1 << b))
            if first and has(a, b, given | 1 << c):
                new.add((a, b, given))
                new.update([(a, c, given | 1 << b)] if a != b else [])
        new = {(min(a, b), max(a, b), given) for a, b, given in new}
        if new <= known:
            return known
        known |= new


@st.composite
def independences(draw, size, overlap=False):
    """With `overlap`, one in four is an FD or has sides that meet."""
    order = draw(st.permutations(range(size)))
    roles = [0, 1] + [draw(st.sampled_from([0, 1, 2, 2, 3, 3])) for _ in order[2:]]
    x, y, z = (sum(1 << v for v, r in zip(order, roles, strict=True) if r == k) for k in range(3))
    kind = draw(st.integers(0, 7)) if overlap else 0
    if kind == 6:
        return Independence(x, x, y | z)
    return Independence(x | (y & -y if kind == 7 else 0), y, z)


def joins(size):
    components = st.lists(st.integers(1, 2**size - 1), min_size=1, max_size=4)
    return components.map(lambda masks: Join(tuple(masks)))


def tables(size):
    rows = st.tuples(*[st.sampled_from([0, 0, 1, 1, 2])] * size)
    return st.dictionaries(rows, st.sampled_from([1, 1, 1, 2]), min_size=1, max_size=7)
