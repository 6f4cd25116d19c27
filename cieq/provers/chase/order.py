"""Which move comes next: every FD first, then the row that is made of the oldest values.

A new value's age is 1 plus the ages in the row that created it. Breadth first drowns in rows
long before it finds the same proofs.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from operator import itemgetter

from cieq.kernel.chase import pattern
from cieq.kernel.statements import Independence, members
from cieq.provers.chase.joiner import Joiner
from cieq.provers.chase.tableau import Dependency, Tableau
from cieq.search.cores import Core
from cieq.search.task import Search

FINISHED, TOO_LARGE, _STALE = -1, -2, -3
_MAX_BYTES = 400_000_000


def _values(mask: int) -> Callable[[list[int]], object]:
    return itemgetter(*members(mask)) if mask else lambda _: ()


class Chase:
    def __init__(self, core: Core) -> None:
        self.tableau, self.size = Tableau(core.size, core.goal), core.size
        self.fds = [(s, _values(s[2]), _values(s[0])) for s in core.facts if s.left == s.right]
        self.generators: list[Dependency] = [s for s in core.facts if s.left != s.right]
        self.generators += core.joins
        # A row matters to a statement only once another shares its value in the first column
        # of the condition. Column -1 stands for "no condition".
        self.triggered: dict[int, list[int]] = {}
        for k, s in enumerate(self.generators):
            given = s.given if isinstance(s, Independence) else 0
            self.triggered.setdefault((given & -given).bit_length() - 1, []).append(k)

    def run(self) -> Search[int]:
        """The row that the goal asks for, or else FINISHED or TOO_LARGE."""
        outcome = _STALE
        while outcome == _STALE:
            yield from self._equate()
            outcome = yield from self._generate()
        return outcome

    def _equate(self) -> Search[None]:
        rows, changed = self.tableau.rows, True
        while changed:
            changed = False
            for fd, left, right in self.fds:
                yield 1 + len(rows) / 2
                first: dict[object, int] = {}
                for j, row in enumerate(rows):
                    i = first.setdefault(left(row), j)
                    if right(rows[i]) != right(row):
                        yield (3 + len(rows) / 20) * fd.left.bit_count()
                        self.tableau.merge(fd, i, j)
                        changed = True

    def _concerned(self, r: int, sharers: dict[int, dict[int, int]]) -> Iterator[tuple[int, int]]:
        """The statements and rows that row r brings together."""
        row = self.tableau.rows[r]
        for c, first_with in sharers.items():
            first = first_with.setdefault(row[c], r) if c >= 0 else -1
            if first != r:
                first_with[row[c]] = -1
                for k in self.triggered[c]:
                    yield from ((k, r),) if first < 0 else ((k, first), (k, r))

    def _generate(self) -> Search[int]:
        """Add rows, until an FD fails and the indexes here go stale."""
        tableau, rows = self.tableau, self.tableau.rows
        joiners = []
        for statement in self.generators:
            components = pattern(statement)[0]
            yield 10 + len(components) * (len(components) ** 2 + statement.scope.bit_count()) / 3
            joiners.append(Joiner(components))
        sharers: dict[int, dict[int, int]] = {c: {} for c in self.triggered}
        determined: list[dict[object, object]] = [{} for _ in self.fds]
        waiting: list[tuple[int, int, int, int, tuple[int, ...]]] = []
        done = matches = memory = 0
        while True:
            if goals := [r for r in range(done, len(rows)) if tableau.is_goal(rows[r])]:
                return goals[0]
            for r in range(done, len(rows)):
                yield 10 + len(self.fds) / 2 + self.size / 2
                memory += 200 * (self.size + len(self.fds))
                for (_, left, right), seen in zip(self.fds, determined, strict=True):
                    if seen.setdefault(left(rows[r]), right(rows[r])) != right(rows[r]):
                        return _STALE
                for k, source in self._concerned(r, sharers):
                    joiner = joiners[k]
                    yield 6 + len(joiner.shifts) / 4
                    memory += 500 + 15 * len(joiner.shifts)
                    for forced, by in joiner.add(rows[source], source):
                        matches += 1
                        if by:
                            heappush(
                                waiting, (joiner.age(forced, tableau.ages), matches, k, forced, by)
                            )
                            memory += 300 + 4 * len(joiner.shifts)
                        if not matches % 16:
                            yield 40 + len(joiner.shifts)
                        if memory > _MAX_BYTES:
                            return TOO_LARGE
            done = len(rows)
            while waiting and waiting[0][3] in joiners[waiting[0][2]].present:
                heappop(waiting)
                yield 1
            if not waiting:
                return FINISHED
            age, _, k, _, by = heappop(waiting)
            tableau.add(self.generators[k], by, age + 1)
