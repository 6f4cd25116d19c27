"""The accuracy of a network learned on Mondial, and the cost of a negated link.

python -m benchmarks.first_order
"""

import os
import random
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import cieq
from cieq.models import Schema
from cieq.models.contingency import Contingency
from cieq.models.learning import TOLERANCE

EXAMPLES = Path(__file__).parents[1] / "examples"


def mondial(shared: Path, folder: Path) -> Schema:
    for table in (shared / "data" / "mondial").glob("*.csv"):
        (folder / table.name).symlink_to(table.resolve())
    return Schema(shutil.copy(EXAMPLES / "mondial.toml", folder))


def random_queries(schema: Schema, count: int, seed: int, *, linked: bool = False) -> list:
    """Queries with 1 or 2 conditions that some grounding meets, each with its true frequency.

    Terms and states are drawn uniformly. With `linked`, one condition is that the link is true.
    """
    data, rng, queries = Contingency(schema), random.Random(seed), []
    while len(queries) < count:
        terms = rng.sample(list(data.link), rng.choice([2, 3]))
        cell = tuple(rng.randrange(len(term.functor.states)) for term in terms)
        if linked and (terms[0], cell[0]) != (schema.links[0], 1):
            continue
        row = data.counts(terms)[cell[:-1]]
        if row.any():
            *given, asked = (
                (str(t), t.functor.states[k]) for t, k in zip(terms, cell, strict=True)
            )
            queries.append((asked, dict(given), row[cell[-1]] / row.sum()))
    return queries


def mean_error(network, queries: list) -> float:
    return statistics.fmean(
        abs(network.posterior(name, given)[state] - truth)
        for (name, state), given, truth in queries
    )


def without_arcs(schema: Schema) -> cieq.Metanetwork:
    variables = {}
    for term in Contingency(schema).link:
        states = term.functor.states
        table = [cieq.frequency(schema, f"{term} = {state}") for state in states]
        variables[str(term)] = {"states": states, "table": table}
    return cieq.Metanetwork(variables)


def accuracy(schema: Schema) -> None:
    samples = [random_queries(schema, 500, 1, linked=linked) for linked in (False, True)]

    def errors(network) -> str:
        overall, linked = (mean_error(network, queries) for queries in samples)
        return f"mean error {overall:.4f} ({linked:.4f} given a border)"

    print(f"Mondial, 500 queries\n  no arcs: {errors(without_arcs(schema))}")
    for tolerance in (1, 0.003, TOLERANCE, 0.0001):
        start = time.perf_counter()
        network = cieq.learn(schema, tolerance=tolerance)
        seconds = time.perf_counter() - start
        print(
            f"  tolerance {tolerance}: {errors(network)}, {network.parameters:,} of "
            f"{network.full_parameters:,} parameters, learned in {seconds:.1f} s"
        )


def negation(folder: Path) -> None:
    tables = {
        "actor": "SELECT i AS actor, ['M', 'W'][1 + i % 2] AS gender FROM range(100000) t(i)",
        "movie": "SELECT i AS movie, ['T', 'F', 'F'][1 + i % 3] AS drama FROM range(100000) t(i)",
        "acts_in": "SELECT i % 100000 AS actor, (hash(i % 100000) % 100000 + i // 100000 * 7919) "
        "% 100000 AS movie FROM range(1000000) t(i)",
    }
    for name, query in tables.items():
        duckdb.connect().sql(query).write_csv(str(folder / f"{name}.csv"))
    path = shutil.copy(EXAMPLES / "actors" / "schema.toml", folder)
    print("100,000 × 100,000 entities and 1,000,000 links")
    for label, source in (("from the files", path), ("once loaded", Schema(path))):
        seconds = {"T": [], "F": []}
        for state in "TF" * 5:
            start = time.perf_counter()
            query = f"gender(Actor) = W, drama(Movie) = T, ActsIn(Actor, Movie) = {state}"
            cieq.frequency(source, query)
            seconds[state].append(time.perf_counter() - start)
        true, false = map(statistics.median, seconds.values())
        print(f"  {label}: the true link takes {true:.3f} s, the negated {false / true:.2f}× that")


def main() -> None:
    shared = Path(os.environ.get("CIEQ_SHARED", "../shared"))
    with TemporaryDirectory() as folder:
        if shared.is_dir():
            accuracy(mondial(shared, Path(folder)))
        else:
            print("Mondial is skipped: set CIEQ_SHARED to the folder of shared data")
        negation(Path(folder))


if __name__ == "__main__":
    main()
