"""The `cieq` command. Each subcommand is `command` in the module of its name, loaded on use."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from enum import IntEnum
from importlib import import_module

import click

from cieq import __version__
from cieq.errors import CieqError, InputError, InternalError, Notice, suggestion


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    INTERNAL = 4


# heading: {command: (what it does, an example)}
COMMANDS = {
    "Implication": {
        "check": ("Prove or refute the goals of problem files.", "studeny.cieq"),
        "verify": ("Re-check saved results with the kernel alone.", "results.jsonl"),
        "obtain": ("Find weights on given rows that satisfy premises.", "rows.csv studeny.cieq"),
        "theorem10": ("Apply Theorem 10 where the semantics diverge.", "studeny.cieq"),
    },
    "Theories and schemas": {
        "closure": ("List what the premises imply.", "model.cieq"),
        "cover": ("Drop the redundant premises.", "schema.cieq"),
        "compare": ("Tell whether two files say the same.", "old.cieq new.cieq"),
        "design": ("Find keys and normal forms, or a DAG.", "schema.cieq"),
        "explore": ("Classify all structures on a few variables.", "--variables 4"),
    },
    "Data": {
        "holds": ("Check statements on a table.", "cities.csv 'city -> country'"),
        "frequency": ("Count a conjunction over linked tables.", "films.toml 'gender(Actor) = W'"),
        "learn": ("Learn a network from linked tables.", "films.toml -o model.toml"),
    },
    "Networks": {
        "infer": ("Compute exact posteriors.", "alarm.bif HR --given BP=LOW"),
        "sql": ("Write a query on a network as an SQL script.", "alarm.bif HR --given BP=LOW"),
        "draw": ("Draw a graph or a network.", "alarm.bif -o alarm.svg"),
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for group in COMMANDS.values() for name in group]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            hint = suggestion(cmd_name, self.list_commands(ctx))
            raise InputError(f"there is no command '{cmd_name}'", hint=hint or "see `cieq --help`")
        command: click.Command = import_module(f"cieq.cli.{cmd_name}").command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                for name, (summary, example) in group.items():
                    formatter.write(f"  {name:<11}{summary}\n{'':<15}cieq {name} {example}\n")

    def invoke(self, ctx: click.Context) -> None:
        """Run a command, whose return value is the exit code, and report what goes wrong."""
        with warnings.catch_warnings():
            warnings.simplefilter("always", Notice)
            warnings.showwarning = lambda text, *_, **__: click.echo(f"notice: {text}", err=True)
            try:
                code = super().invoke(ctx) or Exit.OK
            except (click.exceptions.Exit, click.Abort, BrokenPipeError):
                raise
            except Exception as error:
                if isinstance(error, click.UsageError):
                    usage = f"see `{(error.ctx or ctx).command_path} --help`"
                    error = InputError(error.format_message(), hint=usage)
                ours = isinstance(error, InternalError) or not isinstance(error, CieqError)
                code = Exit.INTERNAL if ours else Exit.BAD_INPUT
                label = f"internal error: {type(error).__name__}" if ours else "error"
                click.echo(f"{click.style(label, fg='red', bold=True)}: {error}", err=True)
        ctx.exit(int(code))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cieq")
def cieq() -> None:
    """Do these conditional independences, or these database dependencies, imply that one?

    Every answer comes with a proof or a counter-example that a small kernel has checked.
    """


def main() -> None:
    # Python's own handler would wait for a solver to return. Commands flush as they print.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A tenth of a short run goes into BLAS threads that we never use, and into collecting
    # garbage among modules, during imports and again at exit.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    cieq(prog_name="cieq")
