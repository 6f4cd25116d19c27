"""An incremental join of rows that are packed into ints."""

from collections.abc import Callable, Iterator

from cieq.kernel.statements import members, union


class Joiner:
    """The join of the rows' projections on some components, kept up to date row by row."""

    def __init__(self, components: tuple[int, ...], field: Callable[[int], int]) -> None:
        self.columns = list(members(union(components)))
        self.fields = [field(own) for own in components]
        self.scope = union(self.fields)
        self.present: set[int] = set()
        self.parts: list[set[int]] = [set() for _ in components]
        # For each component: by the values on some of its columns, its projections and their rows.
        self.indexes: list[dict[int, dict[int, list[tuple[int, int]]]]] = [{} for _ in components]
        self.plans = [self._plan(first) for first in range(len(components))]

    def _plan(self, first: int) -> list[tuple[int, int]]:
        plan, bound = [], self.fields[first]
        rest = [i for i in range(len(self.fields)) if i != first]
        while rest:
            i = max(rest, key=lambda i: (self.fields[i] & bound).bit_count())
            rest.remove(i)
            plan.append((i, self.fields[i] & bound))
            self.indexes[i].setdefault(self.fields[i] & bound, {})
            bound |= self.fields[i]
        return plan

    def add(self, row: int, number: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each new row of the join that is missing, with the rows that force it.

        Partial matches come too, with no rows, so that the caller can count the work.
        """
        self.present.add(row & self.scope)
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
                    if len(rows) < len(plan):
                        stack.append((joined | more, {**rows, i: r}))
                        yield 0, ()
                    elif joined | more not in self.present:
                        yield joined | more, tuple([rows.get(j, r) for j in range(len(plan) + 1)])
