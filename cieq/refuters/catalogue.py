"""Stored witnesses on four variables, tried on every four variables of a question.

A line of a file in `witnesses/` is one table. The cell `0101:2` is a row and its weight.
"""

import os
from functools import cache
from itertools import permutations

from cieq.kernel.statements import Independence, Semantics, members, union
from cieq.kernel.witnesses import Table
from cieq.search.cores import moved
from cieq.search.task import Search, Task

_ORDERS = list(permutations(range(4)))


@cache
def witnesses(name: str) -> list[Table]:
    """The tables of one file, the smallest first."""
    path = os.path.join(os.path.dirname(__file__), "witnesses", f"{name}.txt")
    tables = []
    with open(path, encoding="ascii") as file:
        for line in file:
            cells = [cell.partition(":") for cell in line.split()]
            rows = [[int(value, 36) for value in row] for row, _, _ in cells]
            weights = [int(weight) for _, _, weight in cells if weight]
            size = len(rows[0])
            tables.append(Table.of(size, [1 << v for v in range(size)], rows, weights or None))
    return sorted(tables, key=lambda table: (len(table.rows), sum(table.weights or ())))


class _Holds(dict[int, int]):
    """From a statement, as 12 bits, to the set of all (witness, order) in which it holds."""

    def __init__(self, tables: list[Table]) -> None:
        self.tables, self.unordered = tables, dict[Independence, int]()
        self.renamings = [[sum(1 << o[v] for v in members(m)) for m in range(16)] for o in _ORDERS]

    def __missing__(self, code: int) -> int:
        found, x, y, z = 0, code & 15, code >> 4 & 15, code >> 8
        for k, to in enumerate(self.renamings):
            s = Independence(to[x], to[y], to[z]).normal()
            if s not in self.unordered:
                satisfying = (w for w, table in enumerate(self.tables) if table.satisfies(s))
                self.unordered[s] = sum(1 << w * len(_ORDERS) for w in satisfying)
            found |= self.unordered[s] << k
        self[code] = found
        return found


@cache
def _holds(semantics: Semantics) -> _Holds:
    return _Holds(witnesses(semantics.value))


def catalogue(task: Task) -> Search[Table | None]:
    """All other variables are constant, which leaves a question on at most four."""
    if not isinstance(goal := task.goal, Independence):
        return None
    yield 2 * len(task.theory.facts)
    holds, statements = _holds(task.semantics), [goal, *task.facts]
    scope = union([x | y | z for x, y, z in statements])
    yield len(statements) * scope.bit_count() / 4
    # Of variables that play the same part in every statement, one is enough.
    roles = {
        tuple([x >> v & 1 | (y >> v & 1) << 4 | (z >> v & 1) << 8 for x, y, z in statements]): v
        for v in reversed(list(members(scope)))
    }
    role = {v: own for own, v in roles.items()}
    scope = union([1 << v for v in role])
    seen, stack = {0}, [((), [0] * len(statements))]
    if len(role) <= 4:
        columns = zip(*[[code << k for code in own] for k, own in enumerate(roles)], strict=True)
        stack = [(tuple(role), [*map(sum, columns)])]
    while stack:
        chosen, codes = stack.pop()
        yield 2 + len(codes) / 4
        if len(chosen) == min(4, len(role)):
            fitting = ~holds[codes[0]] & holds[0]
            for code in set(codes[1:]):
                fitting &= holds[code]
            for k in members(fitting):
                w, order = divmod(k, len(_ORDERS))
                places = dict(zip(_ORDERS[order], chosen, strict=False))
                bits = [1 << places[c] if c in places else 0 for c in range(4)]
                table = moved(holds.tables[w], bits, task.width)
                if task.theory.admits(table):
                    return table
            continue
        # The goal needs a variable on each side. After that, a further one helps only if it
        # is in the goal, or in the condition of a premise that has come into force.
        if len(chosen) < 2:
            useful = goal[len(chosen)]
        else:
            live = zip(statements, codes, strict=True)
            useful = goal.scope | union([s[2] for s, code in live if code & 15 and code & 240])
        own = union([1 << v for v in chosen])
        useful = useful & scope & ~own or scope & ~own
        for v in reversed(list(members(useful))):
            if own | 1 << v not in seen:
                seen.add(own | 1 << v)
                k = len(chosen)
                yield len(codes) / 10
                stack.append(
                    ((*chosen, v), [a | b << k for a, b in zip(codes, role[v], strict=True)])
                )
    return None
