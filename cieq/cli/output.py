"""Answers on standard output, in the format that was asked for."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Protocol

import click

from cieq import files
from cieq.kernel.data import Json
from cieq.render.document import Block


class Answer(Protocol):
    def to_json(self) -> Json: ...


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class Output:
    """One document. It opens with the first answer, so bad input leaves no part of one."""

    def __init__(
        self, output_format: str | None, as_json: bool, echo: Callable[[str], None] = click.echo
    ) -> None:
        if as_json and output_format not in (None, "json"):
            says = f"--json and --format {output_format} ask for different things; keep one"
            raise click.UsageError(says)
        self.format = "json" if as_json else output_format or "text"
        self._echo, self._opened = echo, False

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, *_: object) -> None:
        if self._opened and (closing := import_module(f"cieq.render.{self.format}").CLOSING):
            self._echo(closing)

    def show(self, answer: Answer, blocks: Iterable[Block]) -> None:
        if self.format == "json":
            self.record(answer.to_json())
        else:
            self.write(blocks)

    def record(self, data: Json) -> None:
        self._echo(json.dumps(data))

    def write(self, blocks: Iterable[Block]) -> None:
        writer = import_module(f"cieq.render.{self.format}")
        if self.format == "text":
            written = writer.write(blocks, colour=wants_colour())
        else:
            written = writer.write(blocks)
        if not self._opened and writer.OPENING:
            self._echo(writer.OPENING)
        self._echo("\n" * self._opened + written)
        self._opened = True


def save_certificates(path: str | None, answers: Iterable[Answer]) -> None:
    if path is not None:
        files.write(path, "".join(json.dumps(answer.to_json()) + "\n" for answer in answers))
