"""`cieq obtain`: weights on given rows that satisfy premises, or why there are none."""

import click

from cieq import api
from cieq.cli import Exit
from cieq.cli.options import format_option, json_option, problem_option, timeout_option
from cieq.cli.output import Output
from cieq.kernel.obtainability import Obtainability
from cieq.language.sources import only_problem
from cieq.relations.obtaining import METHODS, obtain
from cieq.render.relations import obtained_section


@click.command(epilog="Exit codes: 0 decided, either way, 2 bad input, 3 unknown.")
@click.argument("rows", metavar="RELATION.csv")
@click.argument("path", metavar="PROBLEM.cieq")
@problem_option
@click.option(
    "--by",
    type=click.Choice(METHODS, case_sensitive=False),
    help="Look for this kind of answer only.",
)
@timeout_option("the search")
@format_option
@json_option
def command(
    rows: str,
    path: str,
    problem: str | None,
    by: str | None,
    timeout: float,
    output_format: str | None,
    as_json: bool,
) -> Exit:
    """Decide whether positive weights on exactly these rows can satisfy the `given` lines.

    \b
    cieq obtain rows.csv studeny.cieq
    cieq obtain rows.csv studeny.cieq --json | cieq verify -
    """
    with Output(output_format, as_json) as output:
        chosen = only_problem(api.problems(path), problem, "with --problem")
        obtained = obtain(rows, chosen, by=by, timeout=timeout)
        output.show(obtained, map(obtained_section, [obtained]))
    return Exit.UNKNOWN if obtained.verdict == Obtainability.UNKNOWN else Exit.OK
