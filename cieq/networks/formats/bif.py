"""The Bayesian Interchange Format, in the dialects of bnlearn, JavaBayes, pgmpy and aGrUM."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod

from cieq.errors import InputError, Place, suggestion
from cieq.networks.factor import MAX_CELLS, listing
from cieq.networks.formats.text import Text
from cieq.networks.kinds import BayesianNetwork
from cieq.networks.nodes import Node, check_row_states, complete_rows

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*+|/\*.*?(?:\*/|(\Z))", re.DOTALL)
_HEADER = re.compile(rf'\s*+(network|variable|probability)\b((?:[^{{}};"]++|{_QUOTED})*+)\{{', re.I)
_STATEMENT = re.compile(
    rf"""\s*+(
        (?P<end>\}})
      | \( (?P<given>(?:[^()";]++|{_QUOTED}|\([^()]*+\))*+) \) (?P<row>[^;{{}}()]*+) ;
      | property\b (?:[^;"\n]++|{_QUOTED}|"|\n(?!\s*+(?:\}}|property\b|type\b|table\b|\()))*+ ;?
      | type \s++ discrete \s*+ \[ \s*+ (?P<size>\d{{1,9}}) \s*+ \] \s*+
            \{{ (?P<states>(?:[^{{}}"]++|{_QUOTED})*+) \}} \s*+ ;?
      | (?P<kind>table|default)\b (?P<numbers>[^;{{}}()]*+) ;
      | ;
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_EXPECTED = {
    "network": "property …;",
    "variable": "type discrete [ 2 ] { yes, no };",
    "probability": "(yes, no) 0.2, 0.8;  or  table 0.2, 0.8;",
}
_NAME = re.compile(r'"([^"\n]*)"|([^\s,|"]+)')
_SPACE = re.compile(r"\s*")


@dataclass
class _Block:
    """A block's header and its statements, as matches, which know where they stand."""

    text: Text
    header: re.Match[str]
    statements: list[re.Match[str]]
    rows: list[re.Match[str]] = field(default_factory=list)  # the origin of each row, in order

    def place(self, row: int | None = None) -> Place:
        return self.locate(self.header if row is None else self.rows[row])

    def locate(self, match: re.Match[str]) -> Place:
        return self.text.place(match.start(1), len(match[1]))

    def error(self, match: re.Match[str], message: str, hint: str = "") -> InputError:
        return InputError(message, self.locate(match), hint)


def read_bif(data: bytes, file: str, normalize: bool = False) -> BayesianNetwork:
    text, title = Text.of(data, file), ""
    variables: dict[str, _Block] = {}
    tables: dict[str, tuple[_Block, list[str]]] = {}
    for block in _blocks(text):
        kind, head = block.header[1].lower(), block.header[2].strip()
        if kind == "network":
            title = head.strip('"')
            continue
        name, *parents = _family(block, head) if kind == "probability" else [head.strip('"')]
        if name in (variables if kind == "variable" else tables):
            message = f"'{name}' has a second {kind} block"
            raise block.error(block.header, message, "remove one of them")
        if kind == "variable":
            variables[name] = block
        else:
            tables[name] = block, parents
    states = {name: _states(name, block) for name, block in variables.items()}
    for name, (block, parents) in tables.items():
        for v in (name, *parents):
            if v not in states:
                hint = suggestion(v, states) or "add a variable block for it"
                raise block.error(block.header, f"there is no variable '{v}'", hint)
    nodes = []
    for name, declaration in variables.items():
        if name not in tables:
            hint = "add a probability block for it"
            raise declaration.error(declaration.header, f"'{name}' has no table", hint)
        block, parents = tables[name]
        node = Node(name, states[name], parents, (), place=block.place)
        nodes.append(node._replace(table=_rows(node, block, states)))
    if not nodes:
        raise text.error(0, "the file has no variable", "a BIF file has variable blocks")
    return BayesianNetwork(nodes, name=title, normalize=normalize)


def _blocks(text: Text) -> Iterator[_Block]:
    def blank(comment: re.Match[str]) -> str:
        if comment[2] is not None:
            raise text.error(comment.start(), "this comment never ends", "close it with */")
        return comment[1] or " " * len(comment[0])

    def unexpected(at: int, message: str, hint: str) -> InputError:
        at += len(_SPACE.findall(content, at)[0])
        return text.error(at, message if at < len(content) else "the file ends in a block", hint)

    content, at = text.content, 0
    if "//" in content or "/*" in content:
        content = _COMMENT.sub(blank, content)
    end = len(content.rstrip())
    while at < end:
        header = _HEADER.match(content, at)
        if not header:
            hint = "a block starts like 'variable NAME {' or 'probability ( NAME | PARENT ) {'"
            raise unexpected(at, "a block should start here", hint)
        kind, statements, at = header[1].lower(), [], header.end()
        while (statement := _STATEMENT.match(content, at)) and not statement["end"]:
            statements.append(statement)
            at = statement.end()
        if not statement:
            hint = f"a statement here looks like  {_EXPECTED[kind]}"
            raise unexpected(at, f"this cannot be read in a {kind} block", hint)
        at = statement.end()
        yield _Block(text, header, statements)


def _names(text: str, spaced: bool = False) -> list[str]:
    """Names between commas or spaces. With `spaced`, only commas separate them."""
    if spaced and '"' not in text:
        return list(map(str.strip, text.split(",")))
    return [quoted or bare for quoted, bare in _NAME.findall(text)]


def _listed(text: str, count: int) -> list[str]:
    """Names that are known to be `count` many, which tells whether spaces separate them."""
    names = _names(text, spaced=True)
    return names if len(names) == count and all(names) else _names(text)


def _family(block: _Block, head: str) -> list[str]:
    inside = head[1:-1] if head.startswith("(") and head.endswith(")") else ""
    if '"' not in inside and "|" in inside:
        child, _, parents = inside.partition("|")
        names = [child.strip(), *_names(parents, spaced="," in parents)]
    else:
        names = _names(inside)
    if not names:
        hint = "write it like probability ( NAME | PARENT, PARENT )"
        raise block.error(block.header, "the block does not name its variable", hint)
    return names


def _states(name: str, block: _Block) -> tuple[str, ...]:
    types = [statement for statement in block.statements if statement["size"]]
    if len(types) != 1:
        hint = f"write it like  {_EXPECTED['variable']}"
        raise block.error(block.header, f"'{name}' needs one list of states", hint)
    size = int(types[0]["size"])
    states = _listed(types[0]["states"], size)
    if len(states) != size:
        message = f"'{name}' announces {size} states and lists {len(states)}"
        raise block.error(types[0], message, "correct the number or the list")
    return tuple(states)


def _rows(node: Node, block: _Block, states: dict[str, tuple[str, ...]]) -> list[list[str]]:
    """The rows of a probability block, in order, as text."""
    domains = [states[parent] for parent in node.parents]
    count, width = prod(map(len, domains)), len(node.states)
    if count * width > MAX_CELLS:
        message = f"the table of '{node.name}' has more than {MAX_CELLS:,} cells"
        raise block.error(block.header, message, "give it fewer parents")
    rows: dict[tuple[str, ...], tuple[list[str], re.Match[str]]] = {}
    for statement in block.statements:
        if statement["given"] is not None:
            given = tuple(_listed(statement["given"], len(domains)))
            if len(given) != len(domains) or not all(map(tuple.__contains__, domains, given)):
                check_row_states(node, given, states, block.locate(statement))
            if given in rows:
                message = f"'{node.name}' has the row ({listing(given)}) twice"
                raise block.error(statement, message, "remove one of them")
            rows[given] = statement["row"].replace(",", " ").split(), statement
    # A listed row overrides the table, and the table overrides the default.
    for kind in ("table", "default"):
        found = [s for s in block.statements if s["kind"] and s["kind"].lower() == kind]
        if len(found) > 1:
            raise block.error(found[1], f"'{node.name}' has a second {kind}", "remove one of them")
        for statement in found:
            numbers = statement["numbers"].replace(",", " ").split()
            if kind == "table" and len(numbers) != count * width:
                message = f"the table of '{node.name}' has {len(numbers)} numbers"
                raise block.error(statement, message, f"it needs {count * width}")
            for at, given in enumerate(product(*domains)):  # in a table the child varies slowest
                row = numbers[at::count] if kind == "table" else numbers
                rows.setdefault(given, (row, statement))
    ordered = complete_rows(node, rows, states)
    block.rows = [statement for _, statement in ordered]
    return [row for row, _ in ordered]
