"""Theorems about positive distributions with X ⊥ Y | Z, U and Z ⊥ U | X, Y.

No entropy identity gives them. docs/four-cycle.md proves each.
"""

from cieq.kernel.data import Json, field, item
from cieq.kernel.rules import follows
from cieq.kernel.statements import Independence, Variables, require, union


def theorems(x: int, y: int, z: int, u: int, c: int) -> list[list[Independence]]:
    """Each theorem's four conditions and then its conclusion, all given C."""
    cycle = [(x, y, z | u), (z, u, x | y)]
    return [
        [Independence(a, b, given | c) for a, b, given in cycle + theorem]
        for theorem in (
            [(x, y, 0), (x, z, 0), (x, y | z, 0)],
            [(x, z, 0), (x, u, 0), (x, z | u, 0)],
            [(x, z, 0), (x, y, u), (x, z, y)],
            [(x, y, 0), (z, u, x), (x, y, z)],
            [(x, y, 0), (x, y, z), (x, y, u)],
            [(x, y, z), (x, y, u), (x, y, 0)],
        )
    ]


def check_four_cycle(
    step: Json, goal: Independence, sources: list[Independence], variables: Variables
) -> None:
    x, y, z, u, c = sets = [*map(variables.mask, [*field(step, "cycle", list), step.get("given")])]
    require(sum(sets) == union(sets), "the sets of a four-cycle overlap")
    *conditions, conclusion = item(theorems(x, y, z, u, c), field(step, "theorem", int) - 1)
    cited = (any(follows(condition, source) for source in sources) for condition in conditions)
    require(all(cited), "a four-cycle theorem lacks a condition")
    require(goal.normal() == conclusion.normal(), "this is not the theorem's conclusion")
