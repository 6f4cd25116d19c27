"""`cieq check`: prove or refute the goals of problem files."""

from collections.abc import Iterator

import click

from cieq import api
from cieq.cli import Exit
from cieq.cli.options import (
    format_option,
    jobs_option,
    json_option,
    semantics_option,
    timeout_option,
)
from cieq.cli.output import Output
from cieq.cli.progress import Progress
from cieq.kernel.checker import Verdict
from cieq.result import Result


@click.command(
    epilog="Exit codes: 0 all decided as expected, 1 a prove or refute is contradicted,"
    " 2 bad input, 3 a goal is unknown, 4 internal error."
)
@click.argument("paths", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@semantics_option("for the goals that have no `under`.")
@timeout_option("each goal and semantics")
@jobs_option("Spread the problems over N processes. The output stays the same.")
@format_option
@json_option
def command(
    paths: tuple[str, ...],
    semantics: tuple[str, ...],
    timeout: float,
    jobs: int,
    output_format: str | None,
    as_json: bool,
) -> Exit:
    """Prove or refute the goals of problem files. "-" reads standard input.

    \b
    cieq check studeny.cieq
    cieq check theorems/ --json > results.jsonl
    """
    problems = api.problems(paths, semantics, need_goals=True)
    results = api.results(problems, timeout=timeout, jobs=jobs)
    total = sum(len(goal.semantics) for problem in problems for goal in problem.goals)
    outcomes = set()

    with Progress(total) as progress, Output(output_format, as_json, progress.echo) as output:

        def watched() -> Iterator[Result]:
            for result in results:
                outcomes.add(_outcome(result))
                progress.done += 1
                yield result

        if output.format == "json":
            for result in watched():
                output.record(result.to_json())
        else:
            from cieq.render.results import report

            for block in report(watched()):
                output.write([block])
    return min(outcomes - {Exit.OK}, default=Exit.OK)


def _outcome(result: Result) -> Exit:
    if result.unexpected:
        return Exit.FAILED
    return Exit.UNKNOWN if result.verdict == Verdict.UNKNOWN else Exit.OK
