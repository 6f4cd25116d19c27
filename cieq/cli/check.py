"""`cieq check`: prove or refute the goals of problem files."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module

import click

from cieq import api
from cieq.cli import Exit
from cieq.cli.progress import Progress
from cieq.kernel.checker import Verdict
from cieq.result import Result


@click.command(
    epilog="Exit codes: 0 all decided as expected, 1 a prove or refute is contradicted,"
    " 2 bad input, 3 a goal is unknown, 4 internal error."
)
@click.argument("paths", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option(
    "--semantics",
    multiple=True,
    metavar="S[,S]",
    help="probabilistic, relational or positive, for the goals that have no `under`.",
)
@click.option(
    "--timeout",
    type=float,
    default=api.TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="The time limit for each goal and semantics.",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Spread the problems over N processes. The output stays the same.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex", "html", "json"], case_sensitive=False),
    help="How to write the results.  [default: text]",
)
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each result.")
def command(
    paths: tuple[str, ...],
    semantics: tuple[str, ...],
    timeout: float,
    jobs: int,
    form: str | None,
    as_json: bool,
) -> Exit:
    """Prove or refute the goals of problem files. "-" reads standard input.

    \b
    cieq check studeny.cieq
    cieq check theorems/ --json > results.jsonl
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} ask for different things; keep one")
    problems = api.problems(paths, semantics, need_goals=True)
    results = api.results(problems, timeout=timeout, jobs=jobs)
    total = sum(len(goal.semantics) for problem in problems for goal in problem.goals)
    outcomes = set()

    with Progress(total) as progress:

        def watched() -> Iterator[Result]:
            for result in results:
                outcomes.add(_outcome(result))
                progress.done += 1
                yield result

        for chunk in _output(watched(), "json" if as_json else form or "text"):
            progress.echo(chunk)
    return min(outcomes - {Exit.OK}, default=Exit.OK)


def _outcome(result: Result) -> Exit:
    if result.unexpected:
        return Exit.FAILED
    return Exit.UNKNOWN if result.verdict == Verdict.UNKNOWN else Exit.OK


def _output(results: Iterable[Result], form: str) -> Iterator[str]:
    if form == "json":
        yield from (json.dumps(result.to_json()) for result in results)
        return
    from cieq.render.document import Section
    from cieq.render.results import report

    writer = import_module(f"cieq.render.{form}")
    options = (
        {"colour": True}
        if form == "text" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        else {}
    )
    yield from filter(None, [writer.OPENING])
    for block in report(results):
        apart = isinstance(block, Section) or form != "text"
        yield writer.write([block], **options) + "\n" * apart
    yield from filter(None, [writer.CLOSING])
