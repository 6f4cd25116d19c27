"""Where problems come from: a file, the text of one, or bare statements."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from cieq import files
from cieq.errors import InputError, Place, suggestion
from cieq.language.grammar import SIGNS
from cieq.language.graphs import LoadDag
from cieq.language.names import quoted
from cieq.language.problem import Problem
from cieq.language.reader import SemanticsLike, make_problem, parse_problems
from cieq.language.tokens import KEYWORDS, MAX_BYTES, Cursor, Source

_KEYWORD_LINE = re.compile(rf"(?im)^[^\S\n]*+(?:{'|'.join(KEYWORDS)})\b")
_SIGN = re.compile(r" *(?:[,→↠⊥]|->|_\|)")
_GRAPH = re.compile(r"(?i)(?:\s|#[^\n]*+)*+(?:strict\s+)?(dag|digraph|graph)\b[^{\n]*+\s*+\{")
_MAX_LISTED = 12


def read_problems(
    path: files.PathLike, semantics: SemanticsLike = None, *, load_dag: LoadDag | None = None
) -> list[Problem]:
    """The problems of a file, or of standard input for "-". A dagitty file is one premise."""
    text, file = files.read_text(path, MAX_BYTES), files.file_label(path)
    if (start := _GRAPH.match(text)) and os.path.isfile(path):
        premise = f"{'graph' if start[1].lower() == 'graph' else 'dag'} {quoted(file)}"
        return [make_problem(premise, semantics=semantics)._replace(file=file)]
    return parse_problems(text, file, semantics, load_dag=load_dag)


def load_problems(
    source: files.PathLike, semantics: SemanticsLike = None, *, load_dag: LoadDag | None = None
) -> list[Problem]:
    """The problems of a file, of a text, or of premises with no keywords."""
    if isinstance(source, str) and not _names_file(source):
        if _KEYWORD_LINE.search(source) or not source.strip():
            return parse_problems(source, None, semantics, load_dag=load_dag)
        if "\n" in source or _has_sign(source):
            return [make_problem(source, semantics=semantics, load_dag=load_dag)]
    return read_problems(source, semantics, load_dag=load_dag)


def has_problems(source: object) -> bool:
    """Whether this is a problem file or its text, in a place where statements may also stand."""
    if isinstance(source, str):
        if _names_file(source):
            return True
        keyword = _KEYWORD_LINE.search(source)
        # On a line of its own, `problem -> fix` is about a variable called problem.
        return keyword is not None and ("\n" in source or not _SIGN.match(source, keyword.end()))
    return isinstance(source, os.PathLike)


def _names_file(text: str) -> bool:
    return "\n" not in text and (text.lower().endswith(".cieq") or os.path.exists(text))


def _has_sign(text: str) -> bool:
    with suppress(InputError):
        return any(token.kind in SIGNS for token in Cursor(Source("", text)).tokens)
    return True


def only_problem(problems: Sequence[Problem], name: str | None = None, how: str = "") -> Problem:
    """The problem of this name, or the only one. `how` tells the user how to name one."""
    fitting = [problem for problem in problems if name in (None, problem.name)]
    if len(fitting) == 1:
        return fitting[0]
    names = [problem.name for problem in problems if problem.name]
    listed = ", ".join(names[:_MAX_LISTED] + ["…"] * (len(names) > _MAX_LISTED))
    hint = f"pick one {how or 'from `cieq.problems`'}: {listed}" if names else "leave the name out"
    called = f" called '{name}'" if name else ""
    message = f"one problem{called} is needed, and there are {len(fitting)}"
    place = Place(problems[0].file) if problems[0].file else None
    raise InputError(message, place, suggestion(name or "", names) or hint)
