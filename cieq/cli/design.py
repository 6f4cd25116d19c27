"""`cieq design`: keys and normal forms, or a DAG."""

import warnings
from typing import Any

import click
from click.core import ParameterSource

from cieq import api
from cieq.cli import Exit
from cieq.cli.options import refuse_overwriting
from cieq.cli.output import Output, save_certificates
from cieq.cli.theories import limit_options, shared_options
from cieq.errors import Notice
from cieq.explore.designs import MAX_ROWS, design
from cieq.explore.normal_forms import FORMS
from cieq.kernel.statements import Semantics
from cieq.language import Problem
from cieq.render.designs import design_blocks


@click.command(epilog="Exit codes: 0 complete, 2 bad input, 3 undecided in part or cut short.")
@click.argument("path", metavar="FILE")
@click.option(
    "--form",
    type=click.Choice(FORMS, case_sensitive=False),
    metavar="|".join(FORMS),
    default="BCNF",
    show_default=True,
    help="The normal form to decompose a schema into.",
)
@click.option(
    "--closure", "closures", multiple=True, metavar="A,B", help="Also close these attributes."
)
@click.option("--order", metavar="A,B,...", help="The order that a DAG's arcs must follow.")
@click.option(
    "--max-rows",
    default=MAX_ROWS,
    show_default=True,
    metavar="N",
    help="The largest Armstrong table to show.",
)
@limit_options("keys")
@shared_options
def command(
    path: str,
    semantics: tuple[str, ...],
    proofs: bool,
    certificates: str | None,
    output_format: str | None,
    as_json: bool,
    **options: Any,
) -> Exit:
    """Design a database schema, or a DAG for a probabilistic model, from the premises.

    The relational semantics gives keys, normal forms and a lossless decomposition. The others give
    a perfect map or a minimal I-map.

    \b
    cieq design schema.cieq --form 3NF
    cieq design model.cieq --order Rain,Sprinkler,Wet
    """
    refuse_overwriting(certificates, [path])
    found = []
    with Output(output_format, as_json) as output:
        for problem in api.problems(path, semantics):
            _notice_unused(problem)
            for reading in problem.semantics:
                found.append(report := design(problem, reading, **options))
                output.show(report, design_blocks(report, proofs=proofs))
    save_certificates(
        certificates, [result for report in found for result in report.evidence.results]
    )
    return Exit.OK if all(report.evidence.complete for report in found) else Exit.UNKNOWN


def _notice_unused(problem: Problem) -> None:
    source = click.get_current_context().get_parameter_source
    schemas = {reading == Semantics.RELATIONAL for reading in problem.semantics}
    for name, of_schema in (("form", True), ("closures", True), ("order", False)):
        if source(name) != ParameterSource.DEFAULT and of_schema not in schemas:
            needed = Semantics.RELATIONAL if of_schema else Semantics.PROBABILISTIC
            says = f"--{name.removesuffix('s')} has no effect without `--semantics {needed}`"
            warnings.warn(says, Notice, 2)
