"""The textbook rules. Each test gets the conclusion and then its sources, in normal form."""

from collections.abc import Callable

from cieq.kernel.statements import Independence, Mutual, union


def follows(weak: Independence, strong: Independence) -> bool:
    """By symmetry, decomposition and weak union together."""
    x, y, z = strong
    a, b, c = weak
    if z & ~c or c & ~(x | y | z):
        return False
    x, y = x | c, y | c
    return not (a & ~x or b & ~y) or not (a & ~y or b & ~x)


def mutual_independence(s: Independence, mutual: Mutual) -> bool:
    """Any group of the sides is independent of all the others."""
    left = s.left & ~s.given
    near = union(side for side in mutual.sides if side & left)
    far = union(side for side in mutual.sides if not side & left)
    return follows(s, Independence(near, far, mutual.given))


def _both_ways(s: Independence) -> tuple[tuple[int, int, int], ...]:
    return s, (s.right, s.left, s.given)


def _is_fd(*statements: Independence) -> bool:
    return all(s.left == s.right for s in statements)


def trivial(s: Independence) -> bool:
    """X ⊥ Y | Z, where Z contains X."""
    return not s.left


def symmetry(s: Independence, a: Independence) -> bool:
    """X ⊥ Y | Z gives Y ⊥ X | Z."""
    return s == a


def decomposition(s: Independence, a: Independence) -> bool:
    """X ⊥ Y, W | Z gives X ⊥ Y | Z."""
    return s.given == a.given and follows(s, a)


def weak_union(s: Independence, a: Independence) -> bool:
    """X ⊥ Y, W | Z gives X ⊥ Y | Z, W."""
    return s.scope == a.scope and follows(s, a)


def contraction(s: Independence, a: Independence, b: Independence) -> bool:
    """X ⊥ Y | Z and X ⊥ W | Z, Y give X ⊥ Y, W | Z."""
    return any(
        zy == z | y and rest == x & ~y and s == Independence(x, y | w, z).normal()
        for x, y, z in _both_ways(a)
        for rest, w, zy in _both_ways(b)
    )


def intersection(s: Independence, a: Independence, b: Independence) -> bool:
    """X ⊥ Y | Z, W and X ⊥ W | Z, Y give X ⊥ Y, W | Z, where Y and W meet only within Z."""
    z = s.given
    return any(
        x == other and not y & w and (zw, zy) == (z | w, z | y) and not (y | w) & z
        and s == Independence(x, y | w, z).normal()
        for x, y, zw in _both_ways(a)
        for other, w, zy in _both_ways(b)
    )  # fmt: skip


def constancy(s: Independence, a: Independence) -> bool:
    """Z → C gives ∅ → C less Z, when every combination of values occurs."""
    return _is_fd(a) and s == (a.left, a.left, 0)


def augmentation(s: Independence, a: Independence) -> bool:
    """Z → C gives Z, W → C."""
    return _is_fd(s, a) and not a.given & ~s.given and not s.left & ~a.left


def transitivity(s: Independence, a: Independence, b: Independence) -> bool:
    """Z → Y and Z, Y → C give Z → Y, C. The second may need only part of Z, Y."""
    reaches = s.given == a.given and not b.given & ~a.scope
    return _is_fd(s, a, b) and reaches and not s.left & ~(a.left | b.left)


def fd_union(s: Independence, a: Independence, b: Independence) -> bool:
    """Z → Y and Z → C give Z → Y, C."""
    return a.given == b.given and transitivity(s, a, b)


def coalescence(s: Independence, a: Independence, b: Independence) -> bool:
    """X ⊥ Y | Z and Y, Z → C, for a C within X, give Z → C."""
    return _is_fd(s, b) and any(
        s.given == z and not s.left & ~(x & b.left) and not b.given & ~(y | z)
        for x, y, z in _both_ways(a)
    )


def replication(s: Independence, a: Independence) -> bool:
    """Z → C gives C ⊥ anything | Z."""
    return _is_fd(a) and s.given == a.given and not (s.left & ~a.left and s.right & ~a.left)


# name: (number of sources, test)
RULES: dict[str, tuple[int, Callable[..., bool]]] = {
    "trivial": (0, trivial),
    "symmetry": (1, symmetry),
    "decomposition": (1, decomposition),
    "weak union": (1, weak_union),
    "contraction": (2, contraction),
    "intersection": (2, intersection),
    "constancy": (1, constancy),
    "augmentation": (1, augmentation),
    "transitivity": (2, transitivity),
    "union": (2, fd_union),
    "coalescence": (2, coalescence),
    "replication": (1, replication),
}
