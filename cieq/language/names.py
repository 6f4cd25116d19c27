"""What the names in a problem stand for. An ambiguous name is refused, never guessed."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from cieq.errors import InputError, suggestion
from cieq.kernel.data import MAX_VARIABLES
from cieq.kernel.statements import Variables, union
from cieq.language.pasted import printed
from cieq.language.tokens import Source, Token, is_bare_name

MAX_NAME = 200
_MAX_CUTS = 10_000_000  # tried in one problem
DECLARE = "list the problem's variables on a line such as `variables A, B, C`"
_RESERVED = frozenset({"not", "or", "under", "dag", "graph", "join"})


def name_of(token: Token) -> str:
    if token.kind != "quoted":
        return token.text
    if token.text.startswith("\\"):  # \text{unit price}
        return token.text[:-1].partition("{")[2].strip()
    return re.sub(
        r'\\(["\\])|\\u\{([0-9a-f]{1,5}|10[0-9a-f]{4})\}',
        lambda escape: escape[1] or chr(int(escape[2], 16)),
        token.text[1:-1],
    )


def spell(name: str) -> str:
    """The name as it is written in a statement: in quotes, unless it can do without."""
    bare = (name.isascii() and name.isalnum()) or is_bare_name(name)
    if bare and name.isprintable() and name.lower() not in _RESERVED:
        return name
    return quoted(name)


def quoted(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in escaped) + '"'


def name_suggestion(word: str, known: Collection[str]) -> str:
    """A hint that offers the name that a word is the start of, or else the nearest one."""
    whole = (f"write {quoted(name)}, in quotes" for name in known if name.startswith(f"{word} "))
    return next(whole, None) or suggestion(word, known)


def typeset(name: str) -> str:
    """One key for spellings that look the same in print, such as X_1 and X_{1}."""
    if name.isascii() and name.isalnum():
        return name
    name = re.sub("[′’]", "'", printed(unicodedata.normalize("NFC", name)))
    name = re.sub(r" ?([(){},=]) ?", r"\1", re.sub(r"\s", " ", name))
    return re.sub(r"([_^])\{(\w+|\*)\}", r"\1\2", name)


class Names:
    """A problem's variables: those declared, or else those met so far."""

    def __init__(self, declared: Iterable[str] | None = None) -> None:
        self.declared = declared is not None
        self.all: list[str] = []
        self.hidden = 0
        self._exact: dict[str, int] = {}
        self._alike: dict[str, int] = {}
        self._lengths: set[int] = set()
        self._cuts = 0
        self._unquoted: dict[str, tuple[Source, Token]] = {}  # where a doubtful name first stands
        for name in declared or ():
            self._add(name)

    def __contains__(self, name: str) -> bool:
        return name in self._exact

    @property
    def visible(self) -> int:
        return ((1 << len(self.all)) - 1) & ~self.hidden

    def _add(self, name: str) -> int:
        v = self._exact[name] = len(self.all)
        self._alike.setdefault(typeset(name), v)
        self._lengths.add(len(name))
        self.all.append(name)
        return v

    def _admit(self, name: str, source: Source, token: Token) -> int:
        if not 0 < len(name) <= MAX_NAME:
            raise source.error(f"a name has 1 to {MAX_NAME} characters", token, "rename it")
        self._make_room(source, token)
        return self._add(name)

    def _make_room(self, source: Source, token: Token) -> None:
        if len(self.all) >= MAX_VARIABLES:
            message = f"a problem has at most {MAX_VARIABLES:,} variables"
            raise source.error(message, token, "leave out those that play no part")

    def declare(self, source: Source, token: Token) -> None:
        name = name_of(token)
        if name in self._exact:
            raise source.error(f"{spell(name)} is declared twice", token, "remove one")
        self.declared = True
        self._admit(name, source, token)

    def add_hidden(self, a: int, b: int, source: Source, token: Token) -> int:
        """A common cause of two variables, which no statement can name."""
        self._make_room(source, token)
        self.hidden |= 1 << len(self.all)
        self.all.append(f"U({self.all[a]},{self.all[b]})")
        return len(self.all) - 1

    def _find(self, name: str) -> int | None:
        return self._exact[name] if name in self._exact else self._alike.get(typeset(name))

    def one(self, name: str, source: Source, token: Token, *, certain: bool = False) -> int:
        """The variable of this name. A `certain` name is not several run together."""
        v = self._find(name)
        if v is None:
            if self.declared:
                hint = self._advice(name[:MAX_NAME])
                raise source.error(f"{spell(name[:MAX_NAME])} is not a variable", token, hint)
            v = self._admit(name, source, token)
            self._unquoted[name] = source, token
        if certain:
            self._unquoted.pop(self.all[v], None)
        return v

    def _advice(self, unknown: str) -> str:
        if len(self.all) == 1 and set(unknown) < set(self.all[0]):  # R(A, B, C) or ABC
            return f"{self.all[0]} is declared as one name; {DECLARE}"
        return name_suggestion(unknown, self._exact) or "add it to the `variables` line"

    def mask(self, source: Source, token: Token) -> int:
        """The variables that a word stands for: one, or several declared ones run together."""
        if token.kind == "quoted":
            return 1 << self.one(name_of(token), source, token, certain=True)
        word = token.text
        if word in self._exact:
            return 1 << self._exact[word]
        if self.declared and self._find(word) is None:
            splits = self._splits(source, token)
            if len(splits) == 1:
                return union(1 << self._exact[name] for name in splits[0])
            if splits:
                ways = " or ".join(f"`{', '.join(split)}`" for split in splits)
                raise source.error(f"{word} splits in more than one way", token, f"write {ways}")
        return 1 << self.one(word, source, token)

    def _splits(self, source: Source, token: Token) -> list[tuple[str, ...]]:
        """Up to two ways to cut a word into other names."""
        word = token.text
        if len(word) > MAX_NAME:
            return []
        ways: dict[int, list[tuple[str, ...]]] = {0: [()]}
        lengths = sorted(n for n in self._lengths if 0 < n < len(word))
        for start in range(len(word)):
            for n in lengths if start in ways else ():
                if start + n <= len(word) and (name := word[start : start + n]) in self._exact:
                    found = ways.setdefault(start + n, [])
                    found += [(*way, name) for way in ways[start][: 2 - len(found)]]
        self._cuts += len(ways) * len(lengths)
        if self._cuts > _MAX_CUTS:
            hint = "put commas between names, and quotes around those that contain others"
            raise source.error("too many words are made of other names", token, hint)
        return ways.get(len(word), [])

    def _doubt(self, name: str, folded: dict[str, list[str]]) -> str:
        if splits := self._splits(*self._unquoted[name]):
            return f"{name} may be one variable, or {', '.join(splits[0])} run together"
        if len(name) > 1 and name.isalpha() and name.isupper():
            for letter in name:
                if letter in self._exact:
                    return f"{name} may be one variable, or several that include {letter}"
        others = (other for other in folded[name.casefold()] if other != name)
        return next((f"{name} and {spell(other)} differ only in case" for other in others), "")

    def finish(self) -> Variables:
        """The variables, once every statement has been read."""
        folded: dict[str, list[str]] = {}
        for name in self._exact:
            folded.setdefault(name.casefold(), []).append(name)
        for name, (source, token) in reversed(self._unquoted.items()):
            if doubt := self._doubt(name, folded):
                raise source.error(doubt, token, DECLARE)
        names, taken = list(self.all), set(self._exact)
        for v, name in enumerate(names if self.hidden else ()):
            if self.hidden >> v & 1:
                copies = (f"{name}{'_' + str(k) if k else ''}" for k in range(len(taken) + 1))
                names[v] = next(copy for copy in copies if copy not in taken)
                taken.add(names[v])
        return Variables(names)


def declared_names(variables: Iterable[str]) -> Names:
    """Names that come from a program, and not from a `variables` line."""
    listed = list(variables)
    if not all(isinstance(name, str) for name in listed) or len(set(listed)) < len(listed):
        raise InputError("the variables must be distinct strings")
    if len(listed) > MAX_VARIABLES:
        raise InputError(f"a problem has at most {MAX_VARIABLES:,} variables")
    return Names(listed)
