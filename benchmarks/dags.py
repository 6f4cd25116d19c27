"""How the time of a goal grows with the size of a `dag` premise: python -m benchmarks.dags

Each goal has a Reasoner of its own, so that none profits from work done for another.
"""

import random
from statistics import geometric_mean

from cieq.engine import Reasoner
from cieq.kernel.statements import Dag, Independence, Semantics, Variables

SIZES = (100, 1_000, 10_000)


def sparse(rng, size):
    """Up to two parents among the eight nodes before, and goals between any two nodes."""
    parents = {
        v: sum(1 << p for p in rng.sample(range(max(0, v - 8), v), min(v, 2))) for v in range(size)
    }
    for _ in range(10):
        x, y, *given = rng.sample(range(size), 6)
        yield parents, Independence(1 << x, 1 << y, sum(1 << v for v in given))
        x, y = sorted((x, y))
        yield parents, Independence(1 << y, 1 << x, parents[y] & ~(1 << x))


def chain(rng, size):
    parents = {v: (1 << v) >> 1 for v in range(size)}
    for given in (0, 1 << size // 2) * 3:
        yield parents, Independence(1, 1 << size - 1, given)


def colliders(rng, size):
    """The open path runs through every node, and every second one is a collider."""
    parents = dict.fromkeys(range(0, size + 1, 2), 0) | {v: 5 << v - 1 for v in range(1, size, 2)}
    observed = sum(1 << v for v in range(1, size, 2))
    for given in (observed, observed ^ 1 << size - 1) * 3:
        yield parents, Independence(1, 1 << size, given)


def seconds(family, size):
    variables = Variables(f"X{v}" for v in range(size + 1))
    for parents, goal in family(random.Random(0), size):
        for semantics in Semantics:
            answer = Reasoner(variables, [Dag(parents)]).decide(goal, semantics)
            if answer.certificate is None:
                raise SystemExit(f"{family.__name__} on {size} nodes: {answer.reason}")
            yield answer.seconds


for family in (sparse, chain, colliders):
    means = [geometric_mean(seconds(family, size)) for size in SIZES]
    times = "   ".join(f"{n:,}: {mean * 1e3:7.2f} ms" for n, mean in zip(SIZES, means, strict=True))
    print(f"{family.__name__:<10} {times}   1,000 against 100: {means[1] / means[0]:.1f}×")
