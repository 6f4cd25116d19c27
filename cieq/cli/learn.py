"""`cieq learn`: a first-order network from linked tables."""

import json
import os

import click

from cieq.cli import Exit
from cieq.cli.holds import memory_option
from cieq.errors import InputError, Place
from cieq.models import Schema
from cieq.models.learning import CHAIN, TOLERANCE, learn
from cieq.render import models, text


@click.command()
@click.argument("schema")
@click.option("--output", "-o", metavar="MODEL.toml", help="Save the network here.")
@click.option(
    "--tolerance",
    default=TOLERANCE,
    show_default=True,
    metavar="BITS",
    help="What a parameter must gain per entity or link. Less gives a closer, larger network.",
)
@click.option(
    "--chain", default=CHAIN, show_default=True, help="How many links are searched together."
)
@memory_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object.")
def command(
    schema: str, output: str | None, tolerance: float, chain: int, memory: str, as_json: bool
) -> Exit:
    """Learn a network whose tables are the exact frequencies in your data.

    SCHEMA is a TOML file that describes your tables. The saved model needs none of them.

    \b
    cieq learn films.toml -o model.toml
    cieq frequency model.toml 'gender(Actor) = W' --given 'ActsIn(Actor, Movie)'
    """
    if output and not output.lower().endswith(".toml"):
        raise InputError("a learned network is saved as TOML", Place(output), "end it in .toml")
    if output and all(map(os.path.exists, (schema, output))) and os.path.samefile(schema, output):
        raise InputError("the model would replace its schema", Place(output), "name another file")
    network = learn(Schema(schema, memory=memory), tolerance=tolerance, chain=chain)
    if output:
        network.save(output)
    if as_json:
        record = {
            "format": 1,
            "parents": network.parents,
            "parameters": network.parameters,
            "full_parameters": network.full_parameters,
        }
        click.echo(json.dumps(record, ensure_ascii=False))
    else:
        click.echo(text.write(models.structure_blocks(network)))
    return Exit.OK
