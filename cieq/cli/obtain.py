"""`cieq obtain`: weights on given rows that satisfy premises, or why there are none."""

import json
from pathlib import Path

import click

from cieq import api
from cieq.cli import Exit
from cieq.kernel.obtainability import Obtainability
from cieq.language.sources import only_problem
from cieq.relations.obtaining import METHODS, obtain


@click.command(epilog="Exit codes: 0 decided, either way, 2 bad input, 3 unknown.")
@click.argument("rows", metavar="RELATION.csv")
@click.argument("path", metavar="PROBLEM.cieq")
@click.option("--problem", "name", metavar="NAME", help="Which problem, if the file has several.")
@click.option("--by", type=click.Choice(METHODS), help="Look for this kind of answer only.")
@click.option("--timeout", type=float, default=api.TIMEOUT, show_default=True, metavar="SECONDS")
@click.option("--json", "as_json", is_flag=True, help="One JSON object, for `cieq verify`.")
def command(
    rows: str, path: str, name: str | None, by: str | None, timeout: float, as_json: bool
) -> Exit:
    """Decide whether positive weights on exactly these rows can satisfy the `given` lines.

    \b
    cieq obtain rows.csv studeny.cieq
    cieq obtain rows.csv studeny.cieq --json | cieq verify -
    """
    problem = only_problem(
        api.problems(path if path == "-" else Path(path)), name, "with --problem"
    )
    obtained = obtain(rows, problem, by=by, timeout=timeout)
    click.echo(json.dumps(obtained.to_json()) if as_json else str(obtained))
    return Exit.UNKNOWN if obtained.verdict == Obtainability.UNKNOWN else Exit.OK
