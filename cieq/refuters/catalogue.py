"""Stored witnesses on four variables, tried on every four variables of a question.

A line of a file in `witnesses/` is one table. The cell `0101:2` is a row and its weight.
"""

import os
from functools import cache
from itertools import permutations

from cieq.kernel.statements import Independence, Semantics, members, union
from cieq.kernel.witnesses import Table
from cieq.search.cores import moved
from cieq.search.sets import capacity
from cieq.search.shrinking import Shrunk, simpler
from cieq.search.task import Search, Task

_ORDERS = list(permutations(range(4)))
_MAX_ROLES = 10_000_000  # statements times variables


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
    return sorted(tables, key=_size)


class _Shelf(dict[int, int]):
    """From a statement, as 12 bits, to the set of all (table, order) in which it holds."""

    def __init__(self, tables: list[Table], positive: bool) -> None:
        self.tables, self.positive = sorted(tables, key=_size), positive
        self._unordered: dict[Independence, int] = {}
        self._simpler: dict[int, _Shelf] = {}

    def __missing__(self, code: int) -> int:
        found, x, y, z = 0, code & 15, code >> 4 & 15, code >> 8
        for k, to in enumerate(_renamings()):
            s = Independence(to[x], to[y], to[z]).normal()
            if s not in self._unordered:
                satisfying = (w for w, table in enumerate(self.tables) if table.satisfies(s))
                self._unordered[s] = sum(1 << w * len(_ORDERS) for w in satisfying)
            found |= self._unordered[s] << k
        self[code] = found
        return found

    def fitting(self, goal: int, premises: set[int]) -> int:
        found = self[0] & ~self[goal]
        for code in premises:
            found = found and found & self[code]
        return found

    def simpler(self, w: int) -> "_Shelf":
        """What shrinking would try next, so that this work too is done once for all questions."""
        if w not in self._simpler:
            tables = [t for t in simpler(self.tables[w], self.positive) if len(t.rows) > 1]
            self._simpler[w] = _Shelf(tables, self.positive)
        return self._simpler[w]


def _size(table: Table) -> tuple[int, int, int]:
    return len(table.rows), table.planes, sum(table.weights or ())


@cache
def _renamings() -> list[list[int]]:
    return [[sum(1 << order[v] for v in members(m)) for m in range(16)] for order in _ORDERS]


@cache
def _shelf(semantics: Semantics) -> _Shelf:
    return _Shelf(witnesses(semantics.value), semantics == Semantics.POSITIVE)


def _placed(shelf: _Shelf, k: int, chosen: tuple[int, ...], width: int) -> Table:
    w, order = divmod(k, len(_ORDERS))
    places = dict(zip(_ORDERS[order], chosen, strict=False))
    return moved(shelf.tables[w], [1 << places[c] if c in places else 0 for c in range(4)], width)


def _match(task: Task, chosen: tuple[int, ...], codes: list[int]) -> Table | None:
    """A witness on the chosen variables. The first code is the goal's."""
    shelf, goal, premises = _shelf(task.semantics), codes[0], set(codes[1:])
    fitting = shelf.fitting(goal, premises)
    if not fitting or task.theory.joins or task.theory.unlisted:
        tables = (_placed(shelf, k, chosen, task.width) for k in members(fitting))
        return next(filter(task.theory.admits, tables), None)
    while True:
        k = next(members(fitting))
        smaller = shelf.simpler(k // len(_ORDERS))
        if not (fitting := smaller.fitting(goal, premises)):
            table = _placed(shelf, k, chosen, task.width)
            return Shrunk(table.width, table.rows, table.weights)
        shelf = smaller


def catalogue(task: Task) -> Search[Table | None]:
    """All other variables are constant, which leaves a question on at most four."""
    if not isinstance(goal := task.goal, Independence):
        return None
    # With full support, what an FD determines is constant.
    constant = union([fd.left for fd in task.theory.fds]) if task.positive else 0
    if task.width <= 4 and not constant:
        codes = [x | y << 4 | z << 8 for x, y, z in (goal, *task.theory.facts)]
        return _match(task, tuple(range(task.width)), codes)
    yield 3 * len(task.theory.facts)
    statements = [goal, *task.facts]
    scope = union([x | y | z for x, y, z in statements]) & ~constant
    if len(statements) * scope.bit_count() > _MAX_ROLES:
        return None
    # Of variables that play the same part in every statement, one is enough.
    roles: dict[tuple[int, ...], int] = {}
    for v in members(scope):
        yield len(statements) / 3
        own_codes = [x >> v & 1 | (y >> v & 1) << 4 | (z >> v & 1) << 8 for x, y, z in statements]
        roles.setdefault(tuple(own_codes), v)
    role = {v: own for own, v in roles.items()}
    scope = union([1 << v for v in role])
    seen: set[int] = set()
    stack: list[tuple[tuple[int, ...], int, list[int]]] = [((), 0, [0] * len(statements))]
    while stack and len(seen) < capacity(task.width, 1):
        chosen, own, codes = stack.pop()
        k = len(chosen)
        if k == min(4, len(role)):
            if table := _match(task, chosen, codes):
                return table
            continue
        # The goal needs a variable on each side. After that, a further one helps only if it
        # is in the goal, or in the condition of a premise that has come into force.
        live = (s[2] for s, code in zip(statements, codes, strict=True) if code & 15 and code & 240)
        useful = goal[k] if k < 2 else goal.scope | union(live)
        for v in reversed(list(members(useful & scope & ~own or scope & ~own))):
            if own | 1 << v not in seen:
                seen.add(own | 1 << v)
                yield 5 + len(codes) / 5
                more = [a | b << k for a, b in zip(codes, role[v], strict=True)]
                stack.append(((*chosen, v), own | 1 << v, more))
    return None
