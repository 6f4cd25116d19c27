"""`cieq closure`: list what the premises imply."""

from typing import Any

import click

from cieq import api
from cieq.cli import Exit
from cieq.cli.options import refuse_overwriting
from cieq.cli.output import Output, save_certificates
from cieq.cli.theories import limit_options, shared_options
from cieq.explore import closure
from cieq.render.theories import closure_blocks


@click.command(epilog="Exit codes: 0 complete, 2 bad input, 3 undecided in part or cut short.")
@click.argument("path", metavar="FILE")
@limit_options("statements")
@shared_options
def command(
    path: str,
    semantics: tuple[str, ...],
    proofs: bool,
    certificates: str | None,
    output_format: str | None,
    as_json: bool,
    **limits: Any,
) -> Exit:
    """List everything that the premises imply, as maximal statements. Goals are ignored.

    \b
    cieq closure model.cieq --semantics probabilistic,relational
    """
    refuse_overwriting(certificates, [path])
    found = []
    with Output(output_format, as_json) as output:
        for problem in api.problems(path, semantics):
            found.append(report := closure(problem, **limits))
            output.show(report, closure_blocks(report, proofs=proofs))
    save_certificates(certificates, [result for report in found for result in report.results])
    return Exit.OK if all(report.complete for report in found) else Exit.UNKNOWN
