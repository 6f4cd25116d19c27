"""The options that mean the same in several commands."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from cieq.errors import InputError, Place

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Write JSON, with one line for each answer."
)
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "latex", "html", "json"], case_sensitive=False),
    help="How to write the answers.  [default: text]",
)
problem_option = click.option(
    "--problem", metavar="NAME", help="Which problem, if the file has several."
)
certificates_option = click.option(
    "--certificates", metavar="FILE", help="Save every certificate, for `cieq verify`."
)


exact_option = click.option("--exact", is_flag=True, help="Show every fraction, however long.")


def semantics_option(effect: str) -> Decorator:
    text = f"probabilistic, relational or positive, {effect}"
    return click.option("--semantics", multiple=True, metavar="S[,S]", help=text)


def timeout_option(of: str) -> Decorator:
    from cieq.api import TIMEOUT

    text = f"The time limit for {of}."
    return click.option(
        "--timeout", default=TIMEOUT, show_default=True, metavar="SECONDS", help=text
    )


def jobs_option(text: str) -> Decorator:
    return click.option("--jobs", default=1, metavar="N", help=text)


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:  # one is yet to be written
        return os.path.realpath(one) == os.path.realpath(other)


def refuse_overwriting(output: str | None, others: Iterable[str | None]) -> None:
    for path in filter(None, others) if output else ():
        if _same_file(path, output or ""):
            raise InputError("this file would be overwritten", Place(path), "name another file")
