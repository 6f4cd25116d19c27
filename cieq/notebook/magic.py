"""`%%cieq`: a cell in the problem language."""

from keyword import iskeyword
from typing import Any

import click
from IPython.core.error import UsageError

from cieq import api
from cieq.errors import InputError


def run_cell(line: str, cell: str, namespace: dict[str, Any]) -> object:
    """The cell's results, or its problems if they have no goal."""
    try:
        found = _command.main(line.split(), "%%cieq", standalone_mode=False, obj=(cell, namespace))
    except click.ClickException as error:
        raise UsageError(error.format_message()) from None
    except InputError as error:  # IPython shows this kind without a traceback
        raise UsageError(str(error)) from None
    return found or None  # --help gives an exit code


@click.command()
@click.argument("name", required=False)
@click.option("--semantics", multiple=True, metavar="S[,S]", help="For goals without `under`.")
@click.option("--timeout", default=api.TIMEOUT, metavar="SECONDS", help="For each goal.")
@click.pass_obj
def _command(
    context: tuple[str, dict[str, Any]],
    name: str | None,
    semantics: tuple[str, ...],
    timeout: float,
) -> object:
    """Check the cell's problems. With a NAME, keep the problem in that Python variable."""
    cell, namespace = context
    if name is not None and (not name.isidentifier() or iskeyword(name)):
        raise InputError(f"{name!r} cannot name a Python variable", None, "write `%%cieq model`")
    problems = api.problems("\n" + cell, semantics)  # the magic itself stands on line 1
    found = problems if len(problems) > 1 else problems[0]
    if name is not None:
        namespace[name] = found
    return list(api.results(problems, timeout=timeout)) or found
