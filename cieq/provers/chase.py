"""The chase, for relations. It ends in a proof or a counter-example, or not at all.

The rows made of the oldest values come first, where a new value's age is 1 plus the ages in the
row that created it. Breadth first drowns in rows long before it finds the same proofs.
"""

from heapq import heappop, heappush
from typing import NamedTuple

from cieq.kernel.chase import pattern
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Join, Variables, members, union
from cieq.kernel.witnesses import Table, coded
from cieq.search.cores import Core
from cieq.search.joiner import Joiner
from cieq.search.proofs import Step
from cieq.search.task import Search, Task

_BITS = 20  # of a value, in a packed row
_MAX_ROWS, _MAX_CELLS, _MAX_WAITING = 50_000, 1_000_000, 2_000_000
FINISHED, TOO_LARGE, _STALE = -1, -2, -3

Dependency = Independence | Join


class Move(NamedTuple):
    by: Dependency
    rows: tuple[int, ...]
    made: int | None  # the new row; an FD makes none


class Chase:
    """A value is numbered within its column. `rows` keeps each as it was first written, and
    `packed` has what it stands for after the merges so far."""

    def __init__(self, core: Core) -> None:
        self.size, self.goal = core.size, core.goal
        self.fds = [
            (s, self._field(s.given), self._field(s.left)) for s in core.facts if s.left == s.right
        ]
        self.generators: list[Dependency] = [s for s in core.facts if s.left != s.right]
        self.generators += core.joins
        self.ages: list[list[int]] = [[0] for _ in range(self.size)]
        # (column, value): the older value that replaced it, by which move, and from which two rows
        self.merged: dict[tuple[int, int], tuple[int, int, int, int]] = {}
        self.rows: list[list[int]] = []
        self.packed: list[int] = []
        self.moves: list[Move] = []
        components, agreed = pattern(self.goal)
        for own in components:
            self._append(dict.fromkeys(members(own & agreed), 0), age=0)

    def _field(self, mask: int) -> int:
        return sum(((1 << _BITS) - 1) << c * _BITS for c in members(mask))

    def _lineage(self, c: int, value: int) -> list[int]:
        values = [value]
        while (c, values[-1]) in self.merged:
            values.append(self.merged[c, values[-1]][0])
        return values

    def _pack(self, row: list[int]) -> int:
        if self.merged:
            row = [self._lineage(c, value)[-1] for c, value in enumerate(row)]
        return sum([value << c * _BITS for c, value in enumerate(row)])

    def _append(self, values: dict[int, int], age: int) -> None:
        row = []
        for c, ages in enumerate(self.ages):
            row.append(values[c] if c in values else len(ages))
            if c not in values:
                ages.append(age)
        self.rows.append(row)
        self.packed.append(self._pack(row))

    def _age(self, packed: int, columns: list[int]) -> int:
        return sum([self.ages[c][packed >> c * _BITS & (1 << _BITS) - 1] for c in columns])

    def _equate(self) -> Search[None]:
        """Apply the FDs until all hold."""
        changed = True
        while changed:
            changed = False
            for fd, left, right in self.fds:
                yield len(self.rows) / 4
                first: dict[int, int] = {}
                for j in range(len(self.rows)):
                    i = first.setdefault(self.packed[j] & left, j)
                    if (self.packed[i] ^ self.packed[j]) & right:
                        yield len(self.rows) * fd.left.bit_count() / 4
                        self._merge(fd, i, j)
                        changed = True

    def _merge(self, fd: Independence, i: int, j: int) -> None:
        for c in members(fd.left):
            field, shift = self._field(1 << c), c * _BITS
            ends = [((self.packed[r] & field) >> shift, r) for r in (i, j)]
            (old, i_), (new, j_) = sorted(ends, key=lambda end: (self.ages[c][end[0]], end[0]))
            if old != new:
                self.merged[c, new] = old, len(self.moves), j_, i_
                swap, lost = (old ^ new) << shift, new << shift
                self.packed = [row ^ swap if row & field == lost else row for row in self.packed]
        self.moves.append(Move(fd, (i, j), None))

    def run(self) -> Search[int]:
        """The row that the goal asks for, or else FINISHED or TOO_LARGE."""
        outcome = _STALE
        while outcome == _STALE:
            yield from self._equate()
            outcome = yield from self._generate()
        return outcome

    def _generate(self) -> Search[int]:
        """Add rows, until an FD fails and the indexes here go stale."""
        fields = [self._field(own) for own in pattern(self.goal)[0]]
        wanted = [(field, row & field) for field, row in zip(fields, self.packed, strict=False)]
        yield len(self.generators) * 10
        joins = [Joiner(pattern(s)[0], self._field) for s in self.generators]
        determined: list[dict[int, int]] = [{} for _ in self.fds]
        waiting: list[tuple[int, int, int, int, tuple[int, ...]]] = []
        done = ticks = 0
        while len(self.rows) < min(_MAX_ROWS, _MAX_CELLS / self.size):
            for r in range(done, len(self.rows)):
                if all(self.packed[r] & field == part for field, part in wanted):
                    return r
            for r in range(done, len(self.rows)):
                row = self.packed[r]
                yield 5 + len(self.fds) / 2 + 2 * len(joins) + self.size / 4
                for (_, left, right), seen in zip(self.fds, determined, strict=True):
                    if seen.setdefault(row & left, row & right) != row & right:
                        return _STALE
                for k, join in enumerate(joins):
                    for forced, rows in join.add(row, r):
                        ticks += 1
                        if not ticks % 16:
                            yield 40
                        if rows:
                            age = self._age(forced, join.columns)
                            heappush(waiting, (age, ticks, k, forced, rows))
                        if len(waiting) > _MAX_WAITING:
                            return TOO_LARGE
            done = len(self.rows)
            while waiting and waiting[0][3] in joins[waiting[0][2]].present:
                heappop(waiting)
            if not waiting:
                return FINISHED
            age, _, k, _, rows = heappop(waiting)
            by = self.generators[k]
            sources = zip(rows, pattern(by)[0], strict=True)
            self.moves.append(Move(by, rows, len(self.rows)))
            self._append({c: self.rows[r][c] for r, own in sources for c in members(own)}, age + 1)
        return TOO_LARGE

    def needed(self, last: int) -> list[Move]:
        """The moves that lead to the last row, and that make the values equal on the way."""
        maker = {move.made: m for m, move in enumerate(self.moves)}
        kept: set[int] = set()
        moves = [maker[last]] if last in maker else []
        starts = enumerate(pattern(self.goal)[0])
        equal = [
            (c, self.rows[r][c], self.rows[last][c]) for r, own in starts for c in members(own)
        ]
        explained: set[tuple[int, int]] = set()
        while moves or equal:
            if equal:
                c, a, b = equal.pop()
                for value in {*self._lineage(c, a)} ^ {*self._lineage(c, b)}:
                    if (c, value) not in explained:
                        explained.add((c, value))
                        old, m, loser, winner = self.merged[c, value]
                        moves.append(m)
                        equal += [(c, self.rows[loser][c], value), (c, self.rows[winner][c], old)]
            elif (m := moves.pop()) not in kept:
                kept.add(m)
                by, rows, _ = self.moves[m]
                moves += [maker[r] for r in rows if r in maker]
                components, agreed = pattern(by)
                for c in members(agreed):
                    values = [
                        self.rows[r][c]
                        for r, own in zip(rows, components, strict=True)
                        if own >> c & 1
                    ]
                    equal += [(c, values[0], other) for other in values[1:]]
        return [self.moves[m] for m in sorted(kept)]


def chase(task: Task) -> Search[Step | Table | None]:
    yield 50 + 15 * len(task.facts)
    core = task.core
    tableau = Chase(core)
    last = yield from tableau.run()
    if last == TOO_LARGE:
        return None
    if last == FINISHED:
        columns = range(core.size)
        rows = [
            [row >> c * _BITS & (1 << _BITS) - 1 for c in columns]
            for row in dict.fromkeys(tableau.packed)
        ]
        return Table.of(task.width, [block & -block for block in core.blocks], coded(rows), None)
    moves = tableau.needed(last)
    cited = {by: i for i, by in enumerate(dict.fromkeys(move.by for move in moves))}
    starts = len(pattern(core.goal)[0])
    # In the certificate every move adds a row, an FD's too.
    number = {r: r for r in range(starts)} | {m.made: starts + i for i, m in enumerate(moves)}
    sources = [core.joins[s] if isinstance(s, Join) else core.cite(s) for s in cited]

    def detail(variables: Variables) -> Json:
        used = union([core.goal.scope, *(s.scope for s in cited)])
        columns = [core.blocks[c] for c in members(used)] + [core.context] * bool(core.context)
        written = []
        for by, rows, _ in moves:
            # The step that a move cites may have its sides the other way round.
            source = sources[cited[by]].statement
            if isinstance(by, Independence) and isinstance(source, Independence):
                rows = rows if source.left & core.lift(by.left) else rows[::-1]
            written.append({"by": cited[by], "rows": [number[r] for r in rows]})
        return {"columns": [variables.names(column) for column in columns], "moves": written}

    return Step("chase", task.goal, *sources, detail=detail)
