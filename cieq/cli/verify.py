"""`cieq verify`: re-check saved results with the kernel alone."""

from collections import Counter

import click

from cieq import api
from cieq.cli import Exit
from cieq.kernel.checker import Verdict
from cieq.language import show
from cieq.render.document import counted, plain

_LABELS = {Exit.OK: "accepted", Exit.FAILED: "rejected", Exit.UNKNOWN: "undecided"}
_COLOURS = {Exit.OK: "green", Exit.FAILED: "red", Exit.UNKNOWN: "yellow"}


@click.command(
    epilog="Exit codes: 0 all accepted, 1 a certificate is rejected, 2 a"
    " malformed file, 3 a verdict is unknown."
)
@click.argument("paths", nargs=-1, required=True, metavar="RESULTS.jsonl...")
def command(paths: tuple[str, ...]) -> Exit:
    """Re-check the output of `cieq check --json` with the kernel alone. "-" reads standard input.

    Each question is shown from the data that was checked, and not from any text saved with it.

    \b
    cieq check studeny.cieq --json | cieq verify -
    """
    outcomes = Counter[Exit]()
    for path in paths:
        premises: list[str] = []
        for place, question, verdict, complaint in api.verifications(path):
            unknown = Exit.UNKNOWN if verdict == Verdict.UNKNOWN else Exit.OK
            outcome = Exit.FAILED if complaint else unknown
            outcomes[outcome] += 1
            claim, details = verdict.replace("-", " ").upper(), [complaint] * bool(complaint)
            if question:
                variables = question.variables
                claim = (
                    f"{show(question.goal, variables, whole=True)}   {question.semantics}: {claim}"
                )
                before, premises = (
                    premises,
                    [show(s, variables, whole=True) for s in question.premises],
                )
                if premises and premises == before:
                    details.append("given the same premises")
                else:
                    details += [f"given {premise}" for premise in premises] or ["given nothing"]
            label = click.style(_LABELS[outcome], fg=_COLOURS[outcome], bold=True)
            lines = [
                f"{label}  {plain(f'{place.file}:{place.line}' if place else '')}  {claim}",
                *map(plain, details),
            ]
            click.echo("\n    ".join(lines))
    counts = ", ".join(f"{outcomes[code]:,} {_LABELS[code]}" for code in _LABELS if outcomes[code])
    click.echo(f"{counted(outcomes.total(), 'result')}: {counts}.")
    return min(outcomes.keys() - {Exit.OK}, default=Exit.OK)
