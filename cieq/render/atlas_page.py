"""An atlas as one page, with its style, picture and search inside it."""

from collections.abc import Iterator
from html import escape

from cieq.explore.findings import Atlas, Finding
from cieq.kernel.statements import Semantics
from cieq.render import html
from cieq.render.atlas import DIRECTIONS, claim, count_blocks, diverging, holds_where, size, title
from cieq.render.document import Block, Paragraph, Text, plain
from cieq.render.relations import obtained_section
from cieq.render.results import premise_blocks, result_section

_STYLE = """
:root { --probabilistic: #2f7fc1; --relational: #d9822b; --line: #8884 }
h1 { font-size: 1.7em; font-weight: normal; margin-bottom: .3em }
.overview { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: center }
.overview > * { flex: 1 1 21em; margin: 0; min-width: 0 }
.overview td:not(.prose), .overview th { text-align: right }
svg { width: 100%; font: 15px system-ui, sans-serif; fill: currentColor; text-anchor: middle }
svg .count { font-size: 21px; font-weight: 600 } svg .small { font-size: 12px; opacity: .75 }
form { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .6em;
  align-items: center; padding: .8em 0; background: Canvas; font: 15px system-ui, sans-serif }
input, select { font: inherit; padding: .4em .6em } input { flex: 1 1 16em; min-width: 0 }
output { opacity: .75; min-width: 7em; text-align: right }
details { border-top: 1px solid var(--line); scroll-margin-top: 4em }
details[open] { padding-bottom: .5em }
summary { cursor: pointer; display: flex; flex-wrap: wrap; gap: 0 .8em; align-items: baseline;
  padding: .35em 0 }
summary:hover { background: #8881 }
summary::before { content: "▸"; opacity: .6 } [open] > summary::before { content: "▾" }
summary p { flex: 1 1 18em; white-space: pre-wrap } .cieq summary p { margin: 0 }
summary .math { white-space: nowrap }
summary small { font: .72em system-ui, sans-serif; opacity: .75 }
summary small:first-of-type { min-width: 7.5em }
details > div { padding-left: 1.3em }
pre { overflow-x: auto; padding: .7em 1em; background: #8881; font-size: .8em }
"""

# A query with an independence sign is a list of statements; any other is a list of words.
_SCRIPT = r"""
const form = document.forms[0], entries = [...document.querySelectorAll("details")];
const signs = text => text.toLowerCase().replace(/_\|\|?_|⊥⊥|[⟂⫫]/g, "⊥");
const bare = text => signs(text).replace(/[\s,]/g, "");
function filter() {
  const query = signs(form.query.value);
  const terms = query.split(query.includes("⊥") ? /;|⇒|=>/ : /\s/).map(bare);
  for (const entry of entries) {
    const text = bare(entry.dataset.text), kind = entry.parentNode.dataset.kind;
    entry.hidden = !(["", kind].includes(form.kind.value) && terms.every(t => text.includes(t)));
  }
  for (const group of document.querySelectorAll("[data-kind]"))
    group.hidden = !group.querySelector("details:not([hidden])");
  form.shown.value = `${entries.filter(entry => !entry.hidden).length} of ${entries.length} shown`;
}
function reveal() {
  const entry = document.getElementById(location.hash.slice(1));
  if (entry) { entry.open = true; entry.scrollIntoView(); }
}
form.oninput = filter;
form.onsubmit = () => false;
onhashchange = reveal;
filter();
reveal();
"""


def page(atlas: Atlas) -> str:
    heading = escape(title(atlas))
    opening = html.OPENING.replace("cieq results", heading).replace("</style>", f"{_STYLE}</style>")
    groups = [(kind, name, entries) for kind, name, entries in _groups(atlas) if entries]
    kinds = "".join(f"<option>{kind}</option>" for kind in dict.fromkeys(g[0] for g in groups))
    lists = "\n".join(
        f'<section data-kind="{kind}"><h2>{escape(name)} ({len(entries)})</h2>\n'
        f"{''.join(entries)}</section>"
        for kind, name, entries in groups
    )
    table, note = (html.write([block]) for block in count_blocks(atlas))
    return f"""{opening}
<h1>{heading}</h1>
<p>A structure is the set of all statements <span class="math">a ⊥ b | K</span> that hold in one
distribution, as conditional independences, or in one relation, as embedded multivalued
dependencies. This page is the output of <code>cieq explore {escape(atlas.options)}</code>.</p>
<div class="overview">{table}{_overlap(atlas)}</div>
{note}
<form role="search">
<input name="query" type="search" aria-label="Search" autocomplete="off"
  placeholder="Search: A _||_ B | C; C _||_ D, or words such as chase">
<select name="kind" aria-label="Kind"><option value="">everything</option>{kinds}</select>
<output name="shown"></output>
</form>
{lists}
<script>{_SCRIPT}</script>
{html.CLOSING}
"""


def _overlap(atlas: Atlas) -> str:
    """A Venn diagram with the counts, above two bars that show the same to scale."""
    if "both" not in atlas.counts:
        return ""
    left, both, right = (atlas.counts[k] for k in ("probabilistic-only", "both", "relational-only"))
    unit = 400 / max(1, left.structures + both.structures + right.structures)
    shapes = []
    for k, (name, own, start) in enumerate(
        (("probabilistic", left, 0), ("relational", right, left.structures))
    ):
        colour, width = f"var(--{name})", (own.structures + both.structures) * unit
        shapes += [
            f'<ellipse cx="{160 + 100 * k}" cy="112" rx="150" ry="82" fill="{colour}"'
            f' fill-opacity=".2" stroke="{colour}" stroke-width="2"/>',
            f'<text x="{100 + 220 * k}" y="20" fill="{colour}" font-weight="600">{name}</text>',
            f'<rect x="{10 + start * unit:.1f}" y="{210 + 11 * k}" width="{width:.1f}" height="9"'
            f' fill="{colour}"/>',
        ]
    for x, count in ((60, left), (210, both), (360, right)):
        shapes += [
            f'<text x="{x}" y="114" class="count">{count.structures:,}</text>',
            f'<text x="{x}" y="132" class="small">{count.types:,} types</text>',
        ]
    label = (
        f"{both.structures:,} structures occur in both semantics, {left.structures:,} only in"
        f" distributions and {right.structures:,} only in relations"
    )
    return (
        f'<figure><svg viewBox="0 0 420 252" role="img" aria-label="{label}">{"".join(shapes)}'
        '<text x="210" y="246" class="small">the same two sets, to scale</text></svg></figure>'
    )


def _groups(atlas: Atlas) -> Iterator[tuple[str, str, list[str]]]:
    def entries(findings: list[Finding]) -> list[str]:
        return [_entry(f, claim(f), holds_where(f)) for f in findings]

    for semantics, direction in DIRECTIONS.items():
        yield (
            "divergences",
            f"Minimal divergences: {direction}",
            entries(diverging(atlas, semantics)),
        )
    yield "rules", "Rules beyond the semigraphoid ones", entries(atlas.rules)
    for semantics, own in atlas.witnesses.items():
        models = "relations" if semantics == Semantics.RELATIONAL else f"{semantics} tables"
        shown = [_entry(w.finding, size(w), "witness", proofs=False) for w in own]
        yield "witnesses", f"Irreducible witnesses: {models}", shown
    yield "undecided", "Undecided questions", entries(atlas.unknown)


def _entry(finding: Finding, summary: Text, tag: str, *, proofs: bool = True) -> str:
    problem, name = finding.problem, str(finding.problem.name)
    blocks: list[Block] = [*premise_blocks(problem)]
    for result in finding.results:
        section = result_section(result, premises=False)
        if not proofs:  # the goal is every other statement, and one failure shows the idea
            rest = Paragraph("Every other elementary statement fails here.")
            section = section._replace(
                title="The table", verdict="", blocks=[*section.blocks[:1], rest]
            )
        blocks.append(section)
    if finding.unobtainable is not None:
        section = obtained_section(finding.unobtainable, premises=False)
        blocks.append(section._replace(title="Theorem 10, on the rows of this counter-example"))
    words = [
        name,
        plain(summary),
        tag,
        *(result.method for result in finding.results if result.verdict == "implied"),
    ]
    words += ["Theorem 10"] * (finding.unobtainable is not None)
    return (
        f'<details id="{name}" data-text="{escape("; ".join(words))}"><summary><small>{name}</small>'
        f"{html.write([Paragraph(summary)])}<small>{tag}</small></summary>\n"
        f"<div>{html.write(blocks, depth=3)}<pre>{escape(finding.source())}</pre></div></details>\n"
    )
