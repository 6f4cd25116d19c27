"""A document in no particular format. Every string in it is text: the writers escape it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple


class Math(str):
    """A statement or a formula, as `cieq.language.show` writes it."""


class Strong(str):
    """Words that the reader must not miss."""


class Bar(str):
    """A length, drawn with the characters █ and ▏ to ▉."""

    @property
    def eighths(self) -> int:
        return sum("▏▎▍▌▋▊▉█".index(c) + 1 for c in self)


# One string, or several in a row: ["So ", Math("A ⊥ B"), " fails."]
Text = str | Sequence[str]
Tone = Literal["yes", "no", "open", ""]


class Paragraph(NamedTuple):
    text: Text


class Formula(NamedTuple):
    """Mathematics set apart. Each line is a list of terms, and may break between them."""

    lines: Sequence[Sequence[str]]


class Step(NamedTuple):
    label: str
    text: Text
    reason: Text = ""
    details: Sequence["Block"] = ()


class Steps(NamedTuple):
    """A list with a label and a reason for each item, such as a proof."""

    steps: Sequence[Step]


class Table(NamedTuple):
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    marked: Collection[int] = ()  # positions in `rows`
    prose: Collection[int] = ()  # the columns that hold words, and so are set flush left

    def bands(self, widths: Sequence[int], room: int) -> Iterator[list[int]]:
        """Groups of columns that fit side by side, each led by the first column."""
        band, used = [0], widths[0]
        for c in range(1, len(widths)):
            if used + widths[c] > room and len(band) > 1 and c not in self.prose:
                yield band
                band, used = [0], widths[0]
            band.append(c)
            used += widths[c]
        yield band


class Vertex(NamedTuple):
    label: str
    role: Literal["", "end", "given", "clique", "separator"] = ""
    marked: bool = False


class Link(NamedTuple):
    tail: int  # positions among the vertices
    head: int
    sign: Literal["->", "--", "<->"]
    marked: bool = False


class Picture(NamedTuple):
    """A graph. It only illustrates the words around it, so only HTML shows it."""

    vertices: Sequence[Vertex]
    links: Sequence[Link]
    caption: str = ""


class Section(NamedTuple):
    """Blocks under a heading, which may say where the subject stands and what its verdict is."""

    title: Text
    blocks: Sequence["Block"] = ()
    place: str = ""
    verdict: str = ""
    tone: Tone = ""


Block = Paragraph | Formula | Steps | Table | Picture | Section


def runs(text: Text) -> Iterator[str]:
    """The strings of a text, with control characters made visible."""
    for run in [text] if isinstance(text, str) else text:
        if run.isprintable():
            yield run
        else:
            yield type(run)("".join(c if c.isprintable() else ascii(c)[1:-1] for c in run))


def plain(text: Text) -> str:
    return "".join(runs(text))


def joined(texts: Iterable[Sequence[str]], between: str) -> list[str]:
    return [run for text in texts for run in (between, *text)][1:]


def listed(items: Iterable[str], last: str = " and ") -> list[str]:
    """The text "a, b and c"."""
    text = joined(([item] for item in items), ", ")
    if len(text) > 1:
        text[-2] = last
    return text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def numbered(numbers: Iterable[int], noun: str = "") -> str:
    """The text "lines 2, 3 and 5 to 9"."""
    ordered = sorted(set(numbers))
    spans: list[list[int]] = []
    for n in ordered:
        if spans and spans[-1][-1] == n - 1:
            spans[-1].append(n)
        else:
            spans.append([n])
    words = (w for s in spans for w in ([f"{s[0]} to {s[-1]}"] if len(s) > 3 else map(str, s)))
    return (f"{noun}{'s' * (len(ordered) > 1)} " if noun else "") + "".join(listed(words))
