"""`cieq verify`: re-check saved results with the kernel alone."""

from collections import Counter
from itertools import chain

import click

from cieq import api
from cieq.cli import Exit
from cieq.kernel.checker import Verdict
from cieq.language import show, spell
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
    outcomes, before = Counter[Exit](), list[str]()
    for verification in chain.from_iterable(map(api.verifications, paths)):
        place, question, verdict, complaint, _ = verification
        unknown = Exit.UNKNOWN if verdict == Verdict.UNKNOWN else Exit.OK
        outcome = Exit.FAILED if complaint else unknown
        outcomes[outcome] += 1
        label = click.style(_LABELS[outcome], fg=_COLOURS[outcome], bold=True)
        where = plain(f"{place.file}:{place.line}" if place else "")
        given = [f"given {show(s, question.variables, whole=True)}" for s in question.premises]
        details = ["given the same premises"] if given and given == before else given
        lines = [f"{label}  {where}  {_claim(verification)}", *(details or ["given nothing"])]
        click.echo("\n    ".join(lines + [f"rejected: {plain(complaint)}"] * bool(complaint)))
        before = given
    counts = ", ".join(f"{outcomes[code]:,} {_LABELS[code]}" for code in _LABELS if outcomes[code])
    click.echo(f"{counted(outcomes.total(), 'result')}: {counts}.")
    return min(outcomes.keys() - {Exit.OK}, default=Exit.OK)


def _claim(verification: api.Verification) -> str:
    _, question, verdict, _, relation = verification
    words = verdict.replace("-", " ").upper()
    if relation:
        columns = ", ".join(map(spell, relation["columns"]))
        return f"weights on {counted(len(relation['rows']), 'row')} of {columns}   {words}"
    return f"{show(question.goal, question.variables, whole=True)}   {question.semantics}: {words}"
