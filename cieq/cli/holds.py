"""`cieq holds`: statements checked on a table."""

import json
from typing import Any

import click

from cieq.cli import Exit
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


@click.command(cls=_Command)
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
    metavar="S[,S]",
    help="The reading that sets the exit code: relational or probabilistic.",
)
@click.option(
    "--show", default=SHOW, show_default=True, metavar="N", help="How many invented rows to list."
)
@memory_option
@click.option("--json", "as_json", is_flag=True, help="One line of JSON per statement.")
def command(
    data: str, statements: tuple[str, ...], files: tuple[str, ...], as_json: bool, **options: Any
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
    sources: list[Any] = [text.strip() for text in statements]
    if files:
        from pathlib import Path

        from cieq.api import problems

        sources += problems([file if file == "-" else Path(file) for file in files])
    code = Exit.OK
    for finding in findings(data, sources, **options):
        if as_json:
            click.echo(json.dumps(finding.to_json(), ensure_ascii=False))
        else:
            from cieq.render.data import describe_finding

            click.echo(describe_finding(finding, colour=True) + "\n")
        if not finding:
            code = Exit.FAILED
    return code
