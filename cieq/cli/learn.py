"""`cieq learn`: a first-order network from linked tables."""

import click

from cieq.cli import Exit
from cieq.cli.holds import memory_option
from cieq.cli.options import json_option, refuse_overwriting
from cieq.cli.output import Output
from cieq.errors import InputError, Place
from cieq.models import Schema
from cieq.models.learning import CHAIN, TOLERANCE, learn
from cieq.render.models import structure_blocks


@click.command(epilog="Exit codes: 0 learned, 2 bad input.")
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
    "--chain",
    default=CHAIN,
    show_default=True,
    metavar="N",
    help="How many links are searched together.",
)
@memory_option
@json_option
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
    refuse_overwriting(output, [schema])
    network = learn(Schema(schema, memory=memory), tolerance=tolerance, chain=chain)
    if output:
        network.save(output)
    Output(None, as_json).show(network, structure_blocks(network))
    return Exit.OK
