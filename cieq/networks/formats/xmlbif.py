"""XMLBIF 0.3. In its tables the child varies fastest."""

from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from more_itertools import sliced

from cieq.errors import InputError, Place, suggestion
from cieq.networks.kinds import BayesianNetwork
from cieq.networks.nodes import Node

_MAX_DEPTH = 50


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    place: Place
    pieces: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["_Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "_Element":
        if len(found := self.all(tag)) != 1:
            message = f"<{self.tag}> needs one <{tag}>, and has {len(found)}"
            raise InputError(message, self.place, "the file must be in XMLBIF 0.3")
        return found[0]

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()


def read_xmlbif(data: bytes, file: str, normalize: bool = False) -> BayesianNetwork:
    network = _parse(data, file).one("NETWORK")
    variables = [(element.one("NAME").text, element) for element in network.all("VARIABLE")]
    names = dict(variables)
    definitions: dict[str, _Element] = {}
    for definition in network.all("DEFINITION", "PROBABILITY"):
        name = definition.one("FOR").text
        if name not in names:
            hint = suggestion(name, names) or "add a <VARIABLE> for it"
            raise InputError(f"there is no variable '{name}'", definition.place, hint)
        if definitions.setdefault(name, definition) is not definition:
            raise InputError(f"'{name}' has a second table", definition.place, "remove one of them")
    nodes = []
    for name, variable in variables:
        if (kind := variable.attributes.get("TYPE", "nature")).lower() in ("decision", "utility"):
            hint = "influence diagrams are not supported"
            raise InputError(f"'{name}' is a {kind} node", variable.place, hint)
        if name not in definitions:
            raise InputError(f"'{name}' has no table", variable.place, "add a <DEFINITION> for it")
        states = [outcome.text for outcome in variable.all("OUTCOME", "VALUE")]
        parents = [given.text for given in definitions[name].all("GIVEN")]
        table = definitions[name].one("TABLE")
        rows = list(sliced(table.text.split(), len(states) or 1))
        nodes.append(Node(name, states, parents, rows, place=table.place))
    if not nodes:
        raise InputError("the network has no variable", network.place, "add a <VARIABLE>")
    title = "".join(element.text for element in network.all("NAME"))
    return BayesianNetwork(nodes, name=title, normalize=normalize)


def _parse(data: bytes, file: str) -> _Element:
    """The root element. Expat is used directly, since it knows where each element stands."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    stack = [_Element("", {}, Place(file))]

    def here() -> Place:
        return Place(file, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > _MAX_DEPTH:
            raise InputError(f"the elements are nested more than {_MAX_DEPTH} deep", here())
        element = _Element(tag.upper(), {k.upper(): v for k, v in attributes.items()}, here())
        stack[-1].children.append(element)
        stack.append(element)

    def refuse_entity(name: str, *_: object) -> NoReturn:
        hint = "write its text in place; entities can expand without bound"
        raise InputError(f"the file uses an entity of its own, '{name}'", here(), hint)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda text: stack[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: its encoding
        message = f"this is not well-formed XML: {str(error).partition(': line')[0]}"
        raise InputError(message, here(), "the file must be in XMLBIF 0.3") from None
    return stack[0].children[0]
