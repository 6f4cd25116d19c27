"""`cieq explore`: classify the structures on a few variables."""

from pathlib import Path
from typing import Any

import click

from cieq import files
from cieq.cli import Exit
from cieq.cli.options import jobs_option, json_option, refuse_overwriting, semantics_option
from cieq.cli.output import Output
from cieq.cli.progress import Progress
from cieq.errors import InputError, Place
from cieq.explore.exploration import atlas
from cieq.explore.export import make_folder
from cieq.render.atlas import atlas_blocks


@click.command(epilog="Exit codes: 0 all decided, 2 bad input, 3 a structure is undecided.")
@click.option("--variables", type=int, required=True, metavar="N", help="From 2 to 6.")
@semantics_option("or several.  [default: probabilistic,relational]")
@click.option(
    "--max-premises",
    type=int,
    metavar="K",
    help="Only the structures that K premises generate, or samples of up to K premises.",
)
@click.option("--sample", type=int, metavar="M", help="Only M random sets of premises.")
@click.option("--seed", type=int, default=0, metavar="N", help="Picks another sample.")
@click.option(
    "--catalogue/--no-catalogue",
    default=True,
    help="Start from the stored witnesses, or from none.",
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="For each question.  [default: 10, or 600 with --no-catalogue on up to 4 variables]",
)
@click.option(
    "--results", metavar="FILE", help="Append each answer to this file, and go on from what it has."
)
@jobs_option("Work on N local processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Work on the cluster of this Dask scheduler.")
@click.option(
    "--output", "-o", metavar="FOLDER", help="Write problem files, witnesses and structures here."
)
@click.option("--html", metavar="FILE", help="Write the atlas as one offline page.")
@json_option
def command(output: str | None, html: str | None, as_json: bool, **options: Any) -> Exit:
    """Enumerate the independence structures up to renaming, and classify each in each semantics.

    \b
    cieq explore --variables 4 --html atlas.html
    cieq explore --variables 5 --max-premises 3 --results five.jsonl --jobs 4
    """
    # A mistyped path should not cost a long run.
    if output is not None:
        make_folder(output)
    if html is not None:
        _check_page(Path(html))
        refuse_overwriting(html, [options["results"]])
    with Progress(1) as progress:

        def watch(done: int, total: int) -> None:
            progress.total, progress.done = total, done

        found = atlas(**options, progress=watch)
    if output is not None:
        found.save(output)
    if html is not None:
        files.write(html, found.html())
    Output(None, as_json).show(found, atlas_blocks(found))
    return Exit.UNKNOWN if any(count.undecided for count in found.counts.values()) else Exit.OK


def _check_page(page: Path) -> None:
    if page.is_dir() or not page.parent.is_dir():
        raise InputError(
            "cannot write a page here", Place(str(page)), "name a file in a folder that exists"
        )
