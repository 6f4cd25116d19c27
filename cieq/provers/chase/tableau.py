"""The rows of a chase, and the record of how each row and each equality came about."""

from typing import NamedTuple

from cieq.kernel.chase import pattern
from cieq.kernel.statements import Independence, Join, members

Dependency = Independence | Join


class Move(NamedTuple):
    by: Dependency
    rows: tuple[int, ...]
    made: int | None  # the new row; an FD makes none


class Tableau:
    """A value is numbered within its column.

    `written` keeps each row as it was made, and `rows` has it after the merges so far.
    """

    def __init__(self, size: int, goal: Dependency) -> None:
        self.ages: list[list[int]] = [[0] for _ in range(size)]
        self.written: list[list[int]] = []
        self.rows: list[list[int]] = []
        self.moves: list[Move] = []
        # (column, value): the older value that replaced it, by which move, from which two rows
        self._merged: dict[tuple[int, int], tuple[int, int, int, int]] = {}
        components, agreed = pattern(goal)
        self._wanted = [(r, c) for r, own in enumerate(components) for c in members(own)]
        for own in components:
            self._append(dict.fromkeys(members(own & agreed), 0), age=0)

    def _lineage(self, c: int, value: int) -> list[int]:
        values = [value]
        while (c, values[-1]) in self._merged:
            values.append(self._merged[c, values[-1]][0])
        return values

    def _append(self, values: dict[int, int], age: int) -> None:
        row = [values.get(c, len(ages)) for c, ages in enumerate(self.ages)]
        for c, ages in enumerate(self.ages):
            if c not in values:
                ages.append(age)
        self.written.append(row)
        merged = {c: self._lineage(c, a)[-1] for c, a in values.items() if (c, a) in self._merged}
        self.rows.append([merged.get(c, a) for c, a in enumerate(row)] if merged else row.copy())

    def is_goal(self, row: list[int]) -> bool:
        return all(row[c] == self.rows[r][c] for r, c in self._wanted)

    def add(self, by: Dependency, rows: tuple[int, ...], age: int) -> None:
        """The row that these force. Its new values have the given age."""
        self.moves.append(Move(by, rows, len(self.rows)))
        sources = zip(rows, pattern(by)[0], strict=True)
        self._append({c: self.written[r][c] for r, own in sources for c in members(own)}, age)

    def merge(self, fd: Independence, i: int, j: int) -> None:
        """Make two rows agree on the FD's right side. The older value stays."""
        for c in members(fd.left):
            ends = ((self.ages[c][self.rows[r][c]], self.rows[r][c], r) for r in (i, j))
            (_, old, winner), (_, new, loser) = sorted(ends)
            if old != new:
                self._merged[c, new] = old, len(self.moves), loser, winner
                for row in self.rows:
                    if row[c] == new:
                        row[c] = old
        self.moves.append(Move(fd, (i, j), None))

    def needed(self, last: int) -> list[Move]:
        """The moves that lead to the last row, and that make the values equal on the way."""
        maker, written = {move.made: m for m, move in enumerate(self.moves)}, self.written
        moves = [maker[last]] if last in maker else []
        equal = [(c, written[r][c], written[last][c]) for r, c in self._wanted]
        kept, explained = set[int](), set[tuple[int, int]]()
        while moves or equal:
            if equal:
                c, a, b = equal.pop()
                for value in {*self._lineage(c, a)} ^ {*self._lineage(c, b)}:
                    if (c, value) not in explained:
                        explained.add((c, value))
                        old, m, loser, winner = self._merged[c, value]
                        moves.append(m)
                        equal += [(c, written[loser][c], value), (c, written[winner][c], old)]
            elif (m := moves.pop()) not in kept:
                kept.add(m)
                by, rows, _ = self.moves[m]
                moves += [maker[r] for r in rows if r in maker]
                components, agreed = pattern(by)
                for c in members(agreed):
                    sources = zip(rows, components, strict=True)
                    first, *others = [written[r][c] for r, own in sources if own >> c & 1]
                    equal += [(c, first, other) for other in others]
        return [self.moves[m] for m in sorted(kept)]
