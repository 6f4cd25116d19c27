"""The options and the output that `closure`, `cover`, `compare` and `design` share."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from cieq import api, files
from cieq.errors import InputError, Place
from cieq.explore.theories import LIMIT, MAX_SECONDS
from cieq.kernel.data import Json
from cieq.render import text
from cieq.render.document import Block
from cieq.result import Result

Command = TypeVar("Command", bound=Callable[..., Any])

_SHARED = [
    click.option(
        "--semantics",
        multiple=True,
        metavar="S[,S]",
        help="probabilistic, relational or positive, in place of the file's own.",
    ),
    click.option(
        "--timeout",
        type=float,
        default=api.TIMEOUT,
        show_default=True,
        metavar="SECONDS",
        help="The time limit for each question.",
    ),
    click.option("--proofs", is_flag=True, help="Show more of the proofs and counter-examples."),
    click.option(
        "--certificates", metavar="FILE", help="Save every certificate, for `cieq verify`."
    ),
    click.option("--json", "as_json", is_flag=True, help="One line of JSON for each report."),
]


def shared_options(command: Command) -> Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def limit_options(counted: str) -> Callable[[Command], Command]:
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


def refuse_overwriting(output: str | None, inputs: Iterable[str | None]) -> None:
    for path in filter(None, inputs) if output else ():
        if os.path.realpath(path) == os.path.realpath(output or ""):
            raise InputError("this file would be overwritten", Place(path), "name another file")


def show(
    data: Callable[[], Json], blocks: Iterable[Block], as_json: bool, first: bool = True
) -> None:
    click.echo(json.dumps(data()) if as_json else "\n" * (not first) + text.write(blocks))


def save(path: str | None, results: Sequence[Result]) -> None:
    if path is not None:
        files.write(path, "".join(json.dumps(result.to_json()) + "\n" for result in results))
