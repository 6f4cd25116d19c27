"""An atlas as one page, with its style, picture and search inside it."""

from collections.abc import Iterator, Sequence
from html import escape

from cieq.explore.findings import Atlas, Finding, Irreducible
from cieq.kernel.checker import Verdict
from cieq.render import html
from cieq.render.atlas import DIRECTIONS, claim, count_blocks, diverging, holds_where, size, title
from cieq.render.document import Block, Paragraph, Text, joined, plain
from cieq.render.relations import obtained_section
from cieq.render.results import premise_blocks, result_section
from cieq.render.theories import whole_table
from cieq.render.wording import stated

_STYLE = """
:root { --probabilistic: #2f7fc1; --relational: #d9822b; --line: #8884 }
h1 { font-size: 1.7em; font-weight: normal; margin-bottom: .3em }
.overview { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: center }
.overview figure { flex: 1 1 18em; margin: 0 }
.cieq .overview .table table { font-size: clamp(.7em, 3vw, 1em) }
.cieq .overview .table :is(td, th):not(.prose) { text-align: right }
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
summary .math, h1 + p .math { white-space: nowrap }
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
  const exact = query.includes("⊥"), between = /;|⇒|=>/;
  const terms = query.split(exact ? between : /\s/).map(bare).filter(Boolean);
  for (const entry of entries) {
    const text = bare(entry.dataset.text), kind = entry.parentNode.dataset.kind;
    const found = terms.every(term => (exact ? text.split(between) : text).includes(term));
    entry.hidden = !(found && ["", kind].includes(form.kind.value));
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
    for semantics, direction in DIRECTIONS.items():
        entries = [*map(_claim, diverging(atlas, semantics))]
        yield "divergences", f"Minimal divergences: {direction}", entries
    yield "rules", "Rules beyond the semigraphoid ones", [*map(_claim, atlas.rules)]
    for semantics, own in atlas.witnesses.items():
        yield "witnesses", f"Irreducible witnesses, {semantics}", [*map(_witness, own)]
    yield "undecided", "Undecided questions", [*map(_claim, atlas.unknown)]


def _claim(finding: Finding) -> str:
    blocks = premise_blocks(finding.problem)
    blocks += [result_section(result, premises=False) for result in finding.results]
    words = [result.method for result in finding.results if result.verdict == Verdict.IMPLIED]
    if finding.unobtainable is not None:
        title = "Theorem 10, on the rows of this counter-example"
        blocks.append(obtained_section(finding.unobtainable, premises=False)._replace(title=title))
        words.append("Theorem 10")
    return _entry(finding, claim(finding), holds_where(finding), blocks, words)


def _witness(witness: Irreducible) -> str:
    problem = witness.finding.problem
    holding = [stated(premise.statement, problem) for premise in problem.premises]
    says = ["Exactly these statements hold: ", *joined(([s] for s in holding), "; "), "."]
    blocks: list[Block] = [
        whole_table(witness.finding.results[0]),
        Paragraph(says if holding else "No statement holds."),
    ]
    return _entry(witness.finding, size(witness), "witness", blocks, holding)


def _entry(
    finding: Finding, summary: Text, tag: str, blocks: list[Block], words: Sequence[str]
) -> str:
    """`words` are what the search finds beside the summary."""
    name = str(finding.problem.name)
    searched = escape("; ".join([name, plain(summary), tag, *words]))
    return (
        f'<details id="{name}" data-text="{searched}"><summary><small>{name}</small>'
        f"{html.write([Paragraph(summary)])}<small>{tag}</small></summary>\n"
        f"<div>{html.write(blocks, depth=3)}<pre>{escape(finding.source())}</pre></div></details>\n"
    )
