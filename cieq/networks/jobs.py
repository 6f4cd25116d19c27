"""Planned parts of a query, and how their results combine."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import lcm
from typing import NamedTuple

import numpy as np

from cieq.networks.errors import ImpossibleEvidence
from cieq.networks.factor import Array


class Job(NamedTuple):
    """What is left to do of a query. It yields weights for each of some groups of variables."""

    products: int
    run: Callable[[], dict[str, Array]]


def per_variable(jobs: Sequence[Job]) -> Job:
    """One job that yields weights for each single variable of these jobs' groups."""

    def run() -> dict[str, Array]:
        marginals = {}
        for job in jobs:
            for group, cells in job.run().items():
                for at, v in enumerate(group):
                    others = *range(at), *range(at + 1, len(group))
                    marginals[v] = np.add.reduce(cells, others) if others else cells
        return marginals

    return Job(sum([job.products for job in jobs]), run)


def by_cases(cases: Sequence[Sequence[Job]]) -> Job:
    """The law of total probability.

    A case is a job with exact weights, or one with weights up to a constant and then one with
    their exact total.
    """

    def run() -> dict[str, Array]:
        results = []
        for case in cases:
            with suppress(ImpossibleEvidence):
                results.append([job.run() for job in case])
        if not results:
            raise ImpossibleEvidence
        return {group: _total(group, results) for group in results[0][0]}

    return Job(sum([job.products for case in cases for job in case]), run)


def _total(group: str, results: list[list[dict[str, Array]]]) -> Array:
    parts = [found[0][group] for found in results]
    if group:
        sums = [cells.sum() for cells in parts]
        common = lcm(*sums)
        scales = [found[1][""].item() * common // n for found, n in zip(results, sums, strict=True)]
        parts = [cells * scale for cells, scale in zip(parts, scales, strict=True)]
    return np.asarray(sum(parts), object)
