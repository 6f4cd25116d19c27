"""`cieq verify`: re-check saved results with the kernel alone."""

import json
from collections import Counter
from itertools import chain

import click

from cieq.cli import Exit
from cieq.cli.options import json_option
from cieq.cli.output import wants_colour
from cieq.language import show, spell
from cieq.render.document import counted, plain
from cieq.verification import Verification, verifications

_OUTCOMES = {
    "accepted": (Exit.OK, "green"),
    "rejected": (Exit.FAILED, "red"),
    "undecided": (Exit.UNKNOWN, "yellow"),
}


@click.command(
    epilog="Exit codes: 0 all accepted, 1 a certificate is rejected, 2 a"
    " malformed file, 3 a verdict is unknown."
)
@click.argument("paths", nargs=-1, required=True, metavar="RESULTS.jsonl...")
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> Exit:
    """Re-check the output of `cieq check --json` with the kernel alone. "-" reads standard input.

    Each question is shown from the data that was checked, and not from any text saved with it.

    \b
    cieq check studeny.cieq --json | cieq verify -
    """
    outcomes, before = Counter[str](), list[str]()
    for verification in chain.from_iterable(map(verifications, paths)):
        place, question, _, complaint, _ = verification
        outcomes[outcome := verification.outcome] += 1
        if as_json:
            click.echo(json.dumps(verification.to_json()))
            continue
        label = (
            click.style(outcome, _OUTCOMES[outcome][1], bold=True) if wants_colour() else outcome
        )
        where = plain(f"{place.file}:{place.line}" if place else "")
        given = [f"given {show(s, question.variables, whole=True)}" for s in question.premises]
        details = ["given the same premises"] if given and given == before else given
        lines = [f"{label}  {where}  {_claim(verification)}", *(details or ["given nothing"])]
        click.echo("\n    ".join(lines + [f"rejected: {plain(complaint)}"] * bool(complaint)))
        before = given
    if not as_json:
        counts = ", ".join(f"{outcomes[name]:,} {name}" for name in _OUTCOMES if outcomes[name])
        click.echo(f"{counted(outcomes.total(), 'result')}: {counts}.")
    return min({_OUTCOMES[name][0] for name in outcomes} - {Exit.OK}, default=Exit.OK)


def _claim(verification: Verification) -> str:
    _, question, verdict, _, relation = verification
    words = verdict.replace("-", " ").upper()
    if relation:
        columns = ", ".join(map(spell, relation["columns"]))
        return f"weights on {counted(len(relation['rows']), 'row')} of {columns}   {words}"
    return f"{show(question.goal, question.variables, whole=True)}   {question.semantics}: {words}"
