"""`cieq frequency`: the exact frequency of a conjunction over linked tables."""

import json

import click

from cieq.cli import Exit
from cieq.cli.holds import memory_option
from cieq.models.frequencies import open_source, tally
from cieq.numbers import fraction_text


@click.command()
@click.argument("schema")
@click.argument("query")
@click.option("--given", "-g", multiple=True, metavar="CONDITIONS", help="May be repeated.")
@click.option("--groundings", "listing", is_flag=True, help="Show the grounding table, if small.")
@click.option("--exact", is_flag=True, help="Show the fraction, however long.")
@memory_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object, with exact values.")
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
    if as_json:
        record = {
            "format": 1,
            "query": list(map(str, found.query.event)),
            "given": list(map(str, found.query.given)),
            "frequency": fraction_text(found.frequency),
            "count": found.true,
            "groundings": found.total,
        }
        click.echo(json.dumps(record, ensure_ascii=False))
        return Exit.OK
    from cieq.models import groundings
    from cieq.render import models, text

    table = models.grounding_blocks(groundings(source, query, given)) if listing else []
    click.echo(text.write(table + models.tally_blocks(found, exact)))
    return Exit.OK
