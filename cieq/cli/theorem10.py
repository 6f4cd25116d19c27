"""`cieq theorem10`: work through Theorem 10 for each goal of a file."""

from pathlib import Path

import click

from cieq import api
from cieq.cli import Exit
from cieq.relations import Relation, theorem10


@click.command(epilog="Exit codes: 0 decided, 2 bad input, 3 a verdict is unknown.")
@click.argument("path", metavar="PROBLEM.cieq")
@click.option("--relation", "rows", metavar="RELATION.csv", help="Use this counter-example.")
@click.option("--timeout", type=float, default=api.TIMEOUT, show_default=True, metavar="SECONDS")
def command(path: str, rows: str | None, timeout: float) -> Exit:
    """For each goal that follows for distributions and not for relations, find a relation that
    refutes it, and show that no weights on that relation satisfy the premises.

    \b
    cieq theorem10 studeny.cieq
    """
    relation, code = Relation.read_csv(rows) if rows else None, Exit.OK
    for problem in api.problems(path if path == "-" else Path(path), need_goals=True):
        for goal in {goal.statement: goal for goal in problem.goals}.values():
            divergence = theorem10(problem, goal, relation=relation, timeout=timeout)
            click.echo(f"{divergence}\n")
            code = Exit.UNKNOWN if divergence.outcome == "unknown" else code
    return code
