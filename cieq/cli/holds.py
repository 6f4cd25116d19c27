"""`cieq holds`: statements checked on a table."""

import re
from typing import Any

import click

from cieq.cli import Exit
from cieq.cli.options import format_option, json_option
from cieq.cli.output import Output
from cieq.render.data import finding_section
from cieq.sql.checking import SHOW, findings
from cieq.sql.database import DEFAULT_MEMORY

memory_option = click.option(
    "--memory",
    default=DEFAULT_MEMORY,
    show_default=True,
    metavar="SIZE",
    help="What the embedded database may use before it spills to disk.",
)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An arrow with an empty left side is a statement, and not an option."""
        return super().parse_args(ctx, [" " * arg.startswith("->") + arg for arg in args])


@click.command(cls=_Command, epilog="Exit codes: 0 all hold, 1 a statement fails, 2 bad input.")
@click.argument("data")
@click.argument("statements", nargs=-1, metavar="[STATEMENT]...")
@click.option(
    "--file", "files", multiple=True, metavar="PROBLEM", help="Check this file's `given` lines."
)
@click.option("--table", metavar="NAME", help="The table or view, when DATA is a URL.")
@click.option("--weight", metavar="COLUMN", help="Weigh each row by this column, and not by 1.")
@click.option(
    "--nulls",
    type=click.Choice(["keep", "drop"], case_sensitive=False),
    default="keep",
    show_default=True,
    help="Read NULL as one value, or leave out the rows that have one in a statement's columns.",
)
@click.option(
    "--semantics",
    multiple=True,
    metavar="S[,S]",
    help="The reading that sets the exit code: relational or probabilistic.",
)
@click.option(
    "--show", default=SHOW, show_default=True, metavar="N", help="How many invented rows to list."
)
@memory_option
@format_option
@json_option
def command(
    data: str,
    statements: tuple[str, ...],
    files: tuple[str, ...],
    output_format: str | None,
    as_json: bool,
    **options: Any,
) -> Exit:
    """Check statements on a table, exactly, and show the rows that break them.

    DATA is a CSV, TSV or Parquet file, "-" for standard input, or a PostgreSQL URL. Arrows are
    read as relational and independence signs as probabilistic. Both readings are reported.

    \b
    cieq holds cities.csv 'city -> country' 'country ->> city | language'
    cieq holds counts.csv 'A _||_ B | C' --weight n
    cieq holds postgresql://localhost/shop --table orders --file schema.cieq
    """
    if not statements and not files:
        raise click.UsageError("give a statement, such as 'city -> country', or --file")
    others = (*statements, *files, *options.values())
    if any(re.match(r"postgres\S*://", str(text), re.IGNORECASE) for text in others):
        # Any other message would quote it, password and all.
        raise click.UsageError("the URL must come first, in the place of DATA")
    sources: list[Any] = [text.strip() for text in statements]
    if files:
        from pathlib import Path

        from cieq.api import problems

        sources += problems([file if file == "-" else Path(file) for file in files])
    code = Exit.OK
    with Output(output_format, as_json) as output:
        for finding in findings(data, sources, **options):
            output.show(finding, [finding_section(finding)])
            if not finding:
                code = Exit.FAILED
    return code
