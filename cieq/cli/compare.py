"""`cieq compare`: tell whether two files say the same."""

import click

from cieq.cli import Exit
from cieq.cli.options import refuse_overwriting
from cieq.cli.output import Output, save_certificates
from cieq.cli.theories import shared_options
from cieq.explore import compare
from cieq.render.theories import comparison_blocks


@click.command(epilog="Exit codes: 0 the same, 1 different, 2 bad input, 3 undecided.")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@shared_options
def command(
    first: str,
    second: str,
    semantics: tuple[str, ...],
    timeout: float,
    proofs: bool,
    certificates: str | None,
    output_format: str | None,
    as_json: bool,
) -> Exit:
    """Tell whether the premises of two files say the same, with a witness where they do not.

    \b
    cieq compare old.cieq new.cieq
    """
    refuse_overwriting(certificates, [first, second])
    with Output(output_format, as_json) as output:
        report = compare(first, second, semantics, timeout=timeout)
        output.show(report, comparison_blocks(report, proofs=proofs))
    save_certificates(certificates, report.results)
    return {True: Exit.OK, False: Exit.FAILED, None: Exit.UNKNOWN}[report.equivalent]
