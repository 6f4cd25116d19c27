"""`cieq cover`: drop the redundant premises."""

from typing import Any

import click

from cieq import api, files
from cieq.cli import Exit
from cieq.cli.options import refuse_overwriting
from cieq.cli.output import Output, save_certificates
from cieq.cli.theories import shared_options
from cieq.explore import cover
from cieq.render.theories import cover_blocks


@click.command(epilog="Exit codes: 0 none is redundant now, 2 bad input, 3 one may still be.")
@click.argument("path", metavar="FILE")
@click.option(
    "--canonical", is_flag=True, help="Also split the FDs, and drop spare variables on their left."
)
@click.option("--output", "-o", "target", metavar="FILE", help="Write the cover as a problem file.")
@shared_options
def command(
    path: str,
    target: str | None,
    semantics: tuple[str, ...],
    proofs: bool,
    certificates: str | None,
    output_format: str | None,
    as_json: bool,
    **options: Any,
) -> Exit:
    """Find equivalent premises with none redundant, and prove each one that is dropped.

    \b
    cieq cover schema.cieq -o smaller.cieq
    """
    refuse_overwriting(certificates, [path, target])
    refuse_overwriting(target, [path])
    found = []
    with Output(output_format, as_json) as output:
        for problem in api.problems(path, semantics):
            found.append(report := cover(problem, **options))
            output.show(report, cover_blocks(report, proofs=proofs))
    if target is not None:
        files.write(target, "\n".join(report.source() for report in found))
    save_certificates(certificates, [result for report in found for result in report.results])
    return Exit.OK if all(report.complete for report in found) else Exit.UNKNOWN
