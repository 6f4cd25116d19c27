"""`cieq draw`: a picture of a graph or a network."""

import click

from cieq.cli import Exit
from cieq.cli.options import problem_option, refuse_overwriting
from cieq.render.drawing import draw


@click.command(epilog="Exit codes: 0 drawn, 2 bad input.")
@click.argument("file")
@click.option(
    "--output",
    "-o",
    metavar="PICTURE",
    help="An .svg, .png, .pdf or .dot file.  [default: SVG on standard output]",
)
@click.option(
    "--statement", metavar="'A _||_ B | C'", help="Shade its condition, and highlight an open path."
)
@click.option("--moral", is_flag=True, help="Draw a DAG's moral graph.")
@click.option("--junction-tree", is_flag=True, help="Draw a network's junction tree.")
@problem_option
def command(
    file: str,
    output: str | None,
    statement: str | None,
    moral: bool,
    junction_tree: bool,
    problem: str | None,
) -> Exit:
    """Draw the graph of a problem file, a dagitty file or a network file.

    \b
    cieq draw alarm.bif -o alarm.svg
    cieq draw study.cieq --statement 'Smoking _||_ Cancer | Tar' -o path.pdf
    """
    refuse_overwriting(output, [file])
    source: object = file
    if junction_tree:
        from cieq.loading import load_network

        source = load_network(file).junction_tree()
    path = None if output == "-" else output
    drawing = draw(source, path, statement=statement, moral=moral, problem=problem)
    if path is None:
        click.echo(drawing.svg, nl=False)
    return Exit.OK
