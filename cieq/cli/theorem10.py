"""`cieq theorem10`: work through Theorem 10 for each goal of a file."""

import click

from cieq import api
from cieq.cli import Exit
from cieq.cli.options import (
    certificates_option,
    format_option,
    json_option,
    refuse_overwriting,
    timeout_option,
)
from cieq.cli.output import Output, save_certificates
from cieq.relations import Divergence, Relation, theorem10
from cieq.relations.divergence import posed
from cieq.render.relations import divergence_blocks


@click.command(epilog="Exit codes: 0 decided, 2 bad input, 3 a verdict is unknown.")
@click.argument("path", metavar="PROBLEM.cieq")
@click.option("--relation", "rows", metavar="RELATION.csv", help="Use this counter-example.")
@timeout_option("each step")
@certificates_option
@format_option
@json_option
def command(
    path: str,
    rows: str | None,
    timeout: float,
    certificates: str | None,
    output_format: str | None,
    as_json: bool,
) -> Exit:
    """For each goal that follows for distributions and not for relations, find a relation that
    refutes it, and show that no weights on that relation satisfy the premises.

    \b
    cieq theorem10 studeny.cieq
    """
    refuse_overwriting(certificates, [path, rows])
    relation, found = Relation.read_csv(rows) if rows else None, list[Divergence]()
    asked = [
        (posed(problem, goal), k == 0)
        for problem in api.problems(path, need_goals=True)
        for k, goal in enumerate({goal.statement: goal for goal in problem.goals}.values())
    ]
    with Output(output_format, as_json) as output:
        for problem, first in asked:
            found.append(theorem10(problem, problem.goals[0], relation=relation, timeout=timeout))
            output.show(found[-1], divergence_blocks(found[-1], premises=first))
    save_certificates(certificates, (result for each in found for result in each.results))
    return Exit.UNKNOWN if any(each.outcome == "unknown" for each in found) else Exit.OK
