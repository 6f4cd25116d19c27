"""Frequencies, grounding tables and learned networks, as documents."""

from typing import TYPE_CHECKING

from cieq.numbers import digits, fraction_text
from cieq.render.document import Block, Paragraph, Table, counted
from cieq.render.networks import decimal

if TYPE_CHECKING:
    from cieq.models.first_order import FirstOrderNetwork
    from cieq.models.frequencies import Tally
    from cieq.models.grounding_table import Groundings


def tally_blocks(tally: "Tally", exact: bool = False) -> list[Block]:
    value, rounded = tally.frequency, decimal(tally.frequency)
    shown = exact or tally.total or value.denominator == 1
    line = str(tally.query) + (f" = {fraction_text(value)}" if shown else "")
    if value.denominator > 1:
        line += f" {rounded}" if rounded.startswith(">") else f" ≈ {rounded}"
    blocks: list[Block] = [Paragraph(line)]
    if tally.true is None or tally.total is None:
        return [*blocks, Paragraph("This is the network's estimate. Its schema gives the count.")]
    among = " that meet the condition" if tally.query.given else ""
    share = f"It is true in {tally.true:,} of the {counted(tally.total, 'grounding')}{among}."
    return [*blocks, Paragraph(share)]


def grounding_blocks(groundings: "Groundings") -> list[Block]:
    query, variables, rows = groundings
    header = [*variables, *map(str, query.terms), *["condition met"] * bool(query.given)]
    cells = [[*r.keys, *r.states, "yes" if r.given else "no"][: len(header)] for r in rows]
    true = {at for at, row in enumerate(rows) if row.true}
    return [Table(header, cells, marked=true, prose=range(len(header)))]


def structure_blocks(network: "FirstOrderNetwork") -> list[Block]:
    rows = [[name, ", ".join(parents)] for name, parents in network.parents.items()]
    arcs = counted(sum(map(len, network.parents.values())), "arc")
    full = network.full_parameters
    shown = f"{full:,}" if full < 10**18 else f"over 10^{len(digits(full)) - 1}"
    summary = (
        f"{counted(len(rows), 'node')}, {arcs} and {counted(network.parameters, 'parameter')}. "
        f"The full table has {shown}."
    )
    return [Table(["node", "parents"], rows, prose=[0, 1]), Paragraph(summary)]
