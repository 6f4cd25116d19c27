"""Problem files, and problems given as lists of statements."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cieq.errors import InputError, Notice, suggestion
from cieq.kernel.statements import Dag, Graph, Join, Semantics, Statement, Variables, union
from cieq.language.grammar import Parser, is_probabilistic, plain_parts
from cieq.language.graphs import LoadDag
from cieq.language.names import Names, declared_names, spell
from cieq.language.objects import Statements, statement_text, statement_texts
from cieq.language.problem import GOAL_KEYWORDS, Goal, Premise, Problem
from cieq.language.tokens import KEYWORDS, MAX_BYTES, Cursor, Source, Token, tidy

SemanticsLike = str | Iterable[str] | None

MAX_STATEMENTS = 200_000  # in a file
MAX_CELLS = 500_000_000  # a problem's statements times its variables, which bounds its memory
_GOALS = {keyword: expected for expected, keyword in GOAL_KEYWORDS.items()}
_KEYWORD = re.compile(r"(?:\s|#[^\n]*+)*+([^\W\d_]++|\S)(?: *:)?")
_START = "start a premise with `given`, a goal with `query`, and a list of names with `variables`"
_SEMANTICS = "choose from probabilistic, relational and positive"


class _Line(NamedTuple):
    keyword: str
    number: int
    source: Source
    start: int  # of what follows the keyword
    whole: bool = False

    def cursor(self) -> Cursor:
        return Cursor(self.source, self.start, whole=self.whole)


def parse_problems(
    text: str,
    file: str | None = None,
    semantics: SemanticsLike = None,
    *,
    load_dag: LoadDag | None = None,
) -> list[Problem]:
    """The problems in a text. `semantics` takes the place of their `semantics` lines."""
    chosen, source = parse_semantics(semantics), _source(file or "<text>", text)
    sections: list[tuple[str | None, list[_Line]]] = []
    for line in _lines(source):
        if line.keyword == "problem":
            if len(sections) == 1 and sections[0][0] is None:
                _refuse_preamble(sections[0][1])
            sections.append((_problem_name(line), []))
        elif sections:
            sections[-1][1].append(line)
        else:
            sections.append((None, [line]))
    if not sections:
        hint = "a problem has lines such as `given A _||_ B, C` and `query A _||_ B`"
        raise source.error("there is no problem here", Token("end", "", 0), hint)
    folder = Path(file).parent if file else Path()
    return [
        _problem(lines, Parser(Names(), folder, load_dag), chosen)._replace(name=name, file=file)
        for name, lines in sections
    ]


def make_problem(
    premises: Statements,
    goals: Statements = (),
    *,
    variables: str | Iterable[str] | Variables | None = None,
    semantics: SemanticsLike = None,
    load_dag: LoadDag | None = None,
) -> Problem:
    """A problem from its statements. `variables` is a list of names, or a text like "A, B"."""
    lines, names = [], Names()
    if isinstance(variables, str):
        lines.append(_Line("variables", 0, _source("<variables>", variables), 0, True))
    elif variables is not None:
        names = declared_names(variables.all if isinstance(variables, Variables) else variables)
    for keyword, role, given in (("given", "premise", premises), ("query", "goal", goals)):
        for k, text in enumerate(statement_texts(given), 1):
            lines.append(_Line(keyword, 0, _source(f"<{role} {k}>", text), 0, True))
    return _problem(lines, Parser(names, Path(), load_dag), parse_semantics(semantics))


def parse_statement(given: Statements, variables: Variables) -> Statement:
    """One statement about these variables."""
    names = Names(variables.all)
    cursor = Cursor(_source("<statement>", statement_text(given)), whole=True)
    statement = Parser(names).read(cursor)
    _finish(cursor)
    if names.hidden:
        message, hint = "a `<->` edge needs a hidden variable", "name the common cause as a node"
        raise cursor.source.error(message, cursor.tokens[0], hint)
    return statement


def notation(given: Statements) -> Semantics:
    """The reading that a statement's signs imply."""
    cursor = Cursor(_source("<statement>", statement_text(given)), whole=True)
    return Semantics.PROBABILISTIC if is_probabilistic(cursor) else Semantics.RELATIONAL


def parse_semantics(semantics: SemanticsLike) -> tuple[Semantics, ...]:
    """The semantics named in a list, or in a text like "probabilistic,relational"."""
    if semantics is None:
        return ()
    listed = isinstance(semantics, Iterable) and not isinstance(semantics, str)
    text = ",".join(map(str, semantics)) if listed else str(semantics)
    if listed and not text:
        return ()
    return _semantics(Cursor(Source("<semantics>", text), whole=True))


def _source(file: str, text: object) -> Source:
    if not isinstance(text, str):
        raise InputError(f"{file} is of type {type(text).__name__}", None, "give it as a string")
    if len(text) > MAX_BYTES:
        raise InputError(f"{file} is larger than {MAX_BYTES >> 20} MiB", None, "split it")
    source = Source(file, tidy(text))
    if (at := source.text.find("\0")) >= 0:
        raise source.error("this is not UTF-8 text", Token("", "", at), "save the file as UTF-8")
    return source


def _lines(source: Source) -> Iterator[_Line]:
    text, at, counted, number, statements = source.text, 0, 0, 1, 0
    while match := _KEYWORD.match(text, at):
        keyword, token = match[1].lower(), Token("name", match[1], match.start(1))
        if keyword not in KEYWORDS:
            hint = suggestion(keyword[:40], KEYWORDS) or _START
            raise source.error(f"a line starts with a keyword, not {match[1][:40]!r}", token, hint)
        if (statements := statements + 1) > MAX_STATEMENTS:
            message = f"a file has at most {MAX_STATEMENTS:,} statements"
            raise source.error(message, token, "split it")
        number, counted = number + text.count("\n", counted, token.start), token.start
        line = _Line(keyword, number, source, match.end())
        at = text.find("\n", line.start) + 1 or len(text)
        rest = text[line.start : at].rstrip()
        if keyword != "problem" and ("{" in rest or "#" in rest or not rest[-1:].isalnum()):
            at = line.cursor().end  # it may go on below
        yield line


def _problem_name(line: _Line) -> str:
    text = line.source.text
    end = text.find("\n", line.start)
    name = text[line.start : end if end >= 0 else None].partition("#")[0].strip()
    if not name:
        raise line.cursor().expected("a name", "write `problem NAME`")
    return name.strip('"') or name


def _refuse_preamble(lines: list[_Line]) -> None:
    if not any(line.keyword in _GOALS for line in lines):
        message = "this stands before the first `problem` line, and problems share nothing"
        raise lines[0].cursor().error(message, "repeat it in each problem that needs it")


def _finish(cursor: Cursor) -> None:
    if cursor.next.text in (".", ";") and cursor.peek().kind == "end":
        cursor.take()
    if cursor.says("under"):
        raise cursor.error("only a goal has `under`", "use a `semantics` line for all goals")
    if cursor.next.kind != "end":
        hint = "write one statement on a line, and put quotes around an unusual name"
        raise cursor.expected("the end of the statement", hint)


def _semantics(cursor: Cursor) -> tuple[Semantics, ...]:
    found: dict[Semantics, None] = {}
    while not found or cursor.accept("comma") or cursor.next.kind == "name":
        word = cursor.next.text.lower()
        if word not in tuple(Semantics):
            raise cursor.expected("a semantics", suggestion(word[:40], Semantics) or _SEMANTICS)
        found[Semantics(cursor.take().text.lower())] = None
    _finish(cursor)
    return tuple(found)


def _declare(cursor: Cursor, names: Names) -> None:
    """Names are separated by commas throughout, or by spaces throughout."""
    commas = any(token.kind == "comma" for token in cursor.tokens)
    bracketed = cursor.next.kind == "open"
    if bracketed:
        cursor.enter()
    hint = 'write `variables A, B, "unit price"`'
    while True:
        if cursor.next.kind not in ("name", "quoted", "graph"):
            raise cursor.expected("a name", hint)
        names.declare(cursor.source, cursor.take())
        if cursor.next.kind in ("end", "close"):
            break
        if commas and not cursor.accept("comma"):
            raise cursor.expected("a comma", hint)
    if bracketed:
        cursor.leave()
    _finish(cursor)


def _problem(lines: list[_Line], parser: Parser, chosen: tuple[Semantics, ...]) -> Problem:
    names, stated = parser.names, _header(lines, parser.names)
    premises: list[Premise] = []
    goals: list[Goal] = []
    lines = [line for line in lines if line.keyword not in ("variables", "semantics")]
    for line in lines:
        cursor = line.cursor()
        first = cursor.next
        if line.keyword == "given":
            premises.append(Premise(parser.premise(cursor), cursor.text_since(first), line.number))
        else:
            goal, text = parser.goal(cursor), cursor.text_since(first)
            own = _semantics(cursor) if cursor.says("under") and cursor.take() else ()
            goals.append(Goal(goal, own, _GOALS[line.keyword], text, line.number, bool(own)))
        _finish(cursor)
        if len(lines) * len(names.all) > MAX_CELLS:
            message = f"statements times variables is more than {MAX_CELLS:,}"
            raise line.cursor().error(message, "split the problem")
    implied = Semantics.PROBABILISTIC if parser.probabilistic else Semantics.RELATIONAL
    problem = Problem(
        names.finish(),
        tuple(premises),
        tuple(goals),
        (),
        arrows=not parser.probabilistic,
        hidden=names.hidden,
    ).under(chosen or stated or (implied,))
    _refuse_joins(problem, sorted(lines, key=lambda line: line.keyword != "given"))
    if not names.declared:
        _notice_strays(problem)
    return problem


def _header(lines: list[_Line], names: Names) -> tuple[Semantics, ...]:
    """Declare the variables, and return the semantics that the problem states."""
    stated: tuple[Semantics, ...] = ()
    for line in lines:
        if line.keyword == "variables":
            _declare(line.cursor(), names)
        elif line.keyword == "semantics":
            if stated:
                raise line.cursor().error("the problem has two `semantics` lines", "keep one")
            stated = _semantics(line.cursor())
    return stated


def _refuse_joins(problem: Problem, lines: list[_Line]) -> None:
    """A join is only relational. `lines` are those of the premises, and then of the goals."""
    every = {semantics for goal in problem.goals for semantics in goal.semantics}
    for line, item in zip(lines, problem.premises + problem.goals, strict=True):
        others = set(item.semantics if isinstance(item, Goal) else every) - {Semantics.RELATIONAL}
        if others and Join in map(type, plain_parts(item.statement)):
            hint = "ask `under relational`, or state an independence such as `A _||_ C | B`"
            raise line.cursor().error(f"a join has no {min(others)} reading", hint)


def _notice_strays(problem: Problem) -> None:
    """Beside a graph, which names all its nodes, a goal's new name is probably a typo."""
    premises = [plain for premise in problem.premises for plain in plain_parts(premise.statement)]
    if any(isinstance(premise, Dag | Graph) for premise in premises):
        known, names = union(premise.scope for premise in premises), problem.variables.names
        for name in names(problem.variables.scope & ~known)[:3]:
            hint = suggestion(name, names(known))
            warnings.warn(f"{spell(name)} is in no premise{'; ' * bool(hint)}{hint}", Notice, 2)
