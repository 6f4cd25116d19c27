"""Variable elimination, as steps that are planned before any number is touched."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count, repeat
from typing import NamedTuple, TypeVar

from cieq.networks.factor import Factor, multiply

# Anything whose first item is its variables.
Scoped = TypeVar("Scoped", bound=tuple)  # type: ignore[type-arg]


def eliminate(
    tables: Iterable[Scoped], order: Collection[str], sum_out: Callable[[list[Scoped], str], Scoped]
) -> list[Scoped]:
    """Bucket elimination. Returns the tables that have no variable of the order left."""
    buckets: list[list[Scoped]] = [[] for _ in range(len(order) + 1)]
    rank, never = dict(zip(order, count())).get, repeat(len(order))
    for table in tables:
        buckets[min(map(rank, table[0], never)) if table[0] else -1].append(table)
    for variable, bucket in zip(order, buckets, strict=False):
        if bucket:
            message = sum_out(bucket, variable)
            buckets[min(map(rank, message[0], never)) if message[0] else -1].append(message)
    return buckets[-1]


class Step(NamedTuple):
    """Multiply the input tables, and sum one variable out, or none in the last step."""

    inputs: tuple[int, ...]
    eliminated: str | None
    variables: tuple[str, ...]


class Plan(NamedTuple):
    """One query's elimination, as data.

    Table i is `factors[i]` restricted to the evidence, without its observed variables. Table
    `len(factors) + k` is the result of `steps[k]`. Each table is the input of one step. The last
    step yields the targets that are not observed, in their order, with the weight of each
    combination together with the evidence. That is 0 everywhere when the evidence is impossible.
    """

    targets: tuple[str, ...]
    evidence: dict[str, str]
    factors: tuple[Factor, ...]
    steps: tuple[Step, ...]

    @classmethod
    def of(
        cls,
        targets: Sequence[str],
        evidence: dict[str, str],
        factors: Sequence[Factor],
        order: Sequence[str],
    ) -> "Plan":
        steps: list[Step] = []

        def sum_out(
            bucket: list[tuple[tuple[str, ...], int]], variable: str
        ) -> tuple[tuple[str, ...], int]:
            scope = tuple({v: 0 for variables, _ in bucket for v in variables if v != variable})
            steps.append(Step(tuple(at for _, at in bucket), variable, scope))
            return scope, len(factors) + len(steps) - 1

        scopes = [tuple(v for v in factor.states if v not in evidence) for factor in factors]
        rest = eliminate(zip(scopes, range(len(scopes)), strict=True), order, sum_out)
        free = tuple(v for v in targets if v not in evidence)
        steps.append(Step(tuple(at for _, at in rest), None, free))
        return cls(tuple(targets), evidence, tuple(factors), tuple(steps))

    def tables(self) -> list[Factor]:
        """Every table of the plan, worked out."""
        tables = [factor.given(self.evidence) for factor in self.factors]
        for step in self.steps:
            tables.append(multiply(tables[at] for at in step.inputs).marginal(*step.variables))
        return tables
