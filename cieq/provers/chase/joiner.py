"""The join of a growing table's projections, kept up to date row by row."""

from collections.abc import Iterator

from cieq.kernel.statements import members, union

_BITS = 24  # of a value, in a packed row


class Joiner:
    """Rows are packed into ints, on just the columns that the components mention."""

    def __init__(self, components: tuple[int, ...]) -> None:
        self.shifts = [(c, i * _BITS) for i, c in enumerate(members(union(components)))]
        self.fields = [
            sum([(1 << _BITS) - 1 << shift for c, shift in self.shifts if own >> c & 1])
            for own in components
        ]
        self.present: set[int] = set()
        self.parts: list[set[int]] = [set() for _ in components]
        # For each component: by the values on some of its columns, its projections and their rows.
        self.indexes: list[dict[int, dict[int, list[tuple[int, int]]]]] = [{} for _ in components]
        self.plans = [self._plan(first) for first in range(len(components))]

    def _plan(self, first: int) -> list[tuple[int, int]]:
        """The other components in the order to join them, each with the columns it must match."""
        plan, bound = [], self.fields[first]
        rest = [i for i in range(len(self.fields)) if i != first]
        while rest:
            _, i = max(((self.fields[i] & bound).bit_count(), i) for i in rest)
            rest.remove(i)
            plan.append((i, self.fields[i] & bound))
            self.indexes[i].setdefault(self.fields[i] & bound, {})
            bound |= self.fields[i]
        return plan

    def age(self, packed: int, ages: list[list[int]]) -> int:
        return sum([ages[c][packed >> shift & (1 << _BITS) - 1] for c, shift in self.shifts])

    def add(self, values: list[int], number: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each new row of the join, with the rows that force it.

        Partial matches and rows that are present come with no rows, so that they count as work.
        """
        row = sum([values[c] << shift for c, shift in self.shifts])
        self.present.add(row)
        for first, field in enumerate(self.fields):
            if (part := row & field) in self.parts[first]:
                continue
            self.parts[first].add(part)
            for shared, index in self.indexes[first].items():
                index.setdefault(part & shared, []).append((part, number))
            plan, stack = self.plans[first], [(part, {first: number})]
            while stack:
                joined, rows = stack.pop()
                i, shared = plan[len(rows) - 1]
                for more, r in self.indexes[i][shared].get(joined & shared, ()):
                    if len(rows) == len(plan) and joined | more not in self.present:
                        yield joined | more, tuple([rows.get(j, r) for j in range(len(plan) + 1)])
                        continue
                    if len(rows) < len(plan):
                        stack.append((joined | more, {**rows, i: r}))
                    yield 0, ()
