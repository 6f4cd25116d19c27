"""`cieq sql`: a query on a network as an SQL script."""

import click

from cieq.cli import Exit
from cieq.cli.infer import evidence, given_option, normalize_option, system_option
from cieq.loading import load_network
from cieq.sql.script import DIALECTS, network_sql


@click.command(epilog="Exit codes: 0 the script is written, 2 bad input.")
@click.argument("model")
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@given_option
@click.option(
    "--dialect",
    type=click.Choice(list(DIALECTS), case_sensitive=False),
    default="postgresql",
    show_default=True,
    help="The engine that will run the script.",
)
@normalize_option
@system_option
def command(
    model: str,
    targets: tuple[str, ...],
    given: tuple[str, ...],
    dialect: str,
    normalize: bool,
    system: str | None,
) -> Exit:
    """Print a script that computes the targets' joint posterior with joins and GROUP BY.

    It makes only temporary tables. MODEL is any file that `cieq infer` reads.

    \b
    cieq sql alarm.bif HR --given BP=LOW | psql --quiet
    """
    network = load_network(model, normalize=normalize, system=system)
    click.echo(network_sql(network, targets, evidence(network, given), dialect=dialect), nl=False)
    return Exit.OK
