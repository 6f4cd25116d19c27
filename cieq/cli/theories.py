"""The options that `closure`, `cover`, `compare` and `design` share."""

import click

from cieq.cli.options import (
    Command,
    Decorator,
    certificates_option,
    format_option,
    json_option,
    semantics_option,
    timeout_option,
)
from cieq.explore.theories import LIMIT, MAX_SECONDS


def shared_options(command: Command) -> Command:
    options: list[Decorator] = [
        semantics_option("in place of the file's own."),
        timeout_option("each question"),
        click.option("--proofs", is_flag=True, help="Show more proofs and counter-examples."),
        certificates_option,
        format_option,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def limit_options(counted: str) -> Decorator:
    seconds = click.option(
        "--max-seconds",
        type=float,
        default=MAX_SECONDS,
        show_default=True,
        metavar="SECONDS",
        help="Cut a search short after this time.",
    )
    limit = click.option(
        "--limit", default=LIMIT, show_default=True, metavar="N", help=f"List at most N {counted}."
    )
    return lambda command: seconds(limit(command))
