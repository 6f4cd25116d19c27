"""`cieq frequency`: the exact frequency of a conjunction over linked tables."""

import click

from cieq.cli import Exit
from cieq.cli.holds import memory_option
from cieq.cli.options import exact_option, json_option
from cieq.cli.output import Output
from cieq.models.frequencies import open_source, tally
from cieq.models.grounding_table import groundings
from cieq.render.models import grounding_blocks, tally_blocks


@click.command(epilog="Exit codes: 0 answered, 2 bad input.")
@click.argument("schema")
@click.argument("query")
@click.option(
    "--given", "-g", multiple=True, metavar="CONDITIONS", help="Count only where these hold."
)
@click.option("--groundings", "listing", is_flag=True, help="Show the grounding table, if small.")
@exact_option
@memory_option
@json_option
def command(
    schema: str,
    query: str,
    given: tuple[str, ...],
    listing: bool,
    exact: bool,
    memory: str,
    as_json: bool,
) -> Exit:
    """Find the share of the groundings in which a query is true.

    SCHEMA is a TOML file that describes your tables, or a model that `cieq learn` saved.

    \b
    cieq frequency films.toml 'gender(Actor) = W, ActsIn(Actor, Movie) = T'
    cieq frequency films.toml 'drama(Movie) = T' --given 'not ActsIn(Actor, Movie)'
    """
    if listing and as_json:
        raise click.UsageError("--groundings is for reading, and has no JSON; keep one of the two")
    source = open_source(schema, memory)
    found = tally(source, query, given)
    table = grounding_blocks(groundings(source, query, given)) if listing else []
    Output(None, as_json).show(found, table + tally_blocks(found, exact))
    return Exit.OK
