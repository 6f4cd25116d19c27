"""How many random relations `obtain` decides, with the EMVDs that each satisfies as premises."""

import argparse
from collections import Counter
from itertools import product
from random import Random
from statistics import median

import cieq

COLUMNS = "ABCD"


def emvds():
    """Every statement on four attributes with disjoint sides."""
    for roles in product("xyz-", repeat=len(COLUMNS)):
        x, y, z = (
            ", ".join(c for c, role in zip(COLUMNS, roles, strict=True) if role == wanted)
            for wanted in "xyz"
        )
        if x and y and x < y:
            yield f"{z} ->> {x} | {y}"


def random_cases(count, values, seed):
    """Relations of 2 to 12 rows whose columns have 2 to `values` values, with their EMVDs."""
    random, statements = Random(seed), list(emvds())
    for _ in range(count):
        cube = list(product(*(range(random.randint(2, values)) for _ in COLUMNS)))
        relation = cieq.Relation(list(COLUMNS), random.sample(cube, random.randint(2, 12)))
        yield relation, [s for s in statements if relation.satisfies(s, limit=0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--values", type=int, nargs="+", default=[2, 3])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for values in options.values:
        kinds, seconds = Counter(), []
        for relation, premises in random_cases(options.count, values, options.seed):
            result = cieq.obtain(relation, premises)
            kinds[result.certificate["kind"] if result.certificate else "unknown"] += 1
            seconds.append(result.seconds)
            if result.certificate is None:
                print(" ".join("".join(map(str, row)) for row in relation), "-", result.reason)
        print(
            f"up to {values} values: {options.count - kinds['unknown']} of {options.count} decided"
            f" {dict(kinds)}; median {median(seconds):.4f} s, longest {max(seconds):.2f} s"
        )


if __name__ == "__main__":
    main()
