"""`cieq obtain`: weights on given rows that satisfy premises, or why there are none."""

import json
from pathlib import Path

import click

from cieq import api
from cieq.cli import Exit
from cieq.errors import InputError, Place, suggestion
from cieq.kernel.obtainability import Obtainability
from cieq.language import Problem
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
    obtained = obtain(rows, _chosen(path, name), by=by, timeout=timeout)
    click.echo(json.dumps(obtained.to_json()) if as_json else str(obtained))
    return Exit.UNKNOWN if obtained.verdict == Obtainability.UNKNOWN else Exit.OK


def _chosen(path: str, name: str | None) -> Problem:
    problems = api.problems(path if path == "-" else Path(path))
    fitting = [problem for problem in problems if name in (None, problem.name)]
    if len(fitting) == 1:
        return fitting[0]
    names = [problem.name for problem in problems if problem.name]
    called = f" called '{name}'" if name else ""
    message = f"one problem{called} is needed, and there are {len(fitting)}"
    hint = suggestion(name or "", names) or f"choose with --problem: {', '.join(names[:10])}"
    raise InputError(message, Place(path), hint if names else "leave out --problem")
