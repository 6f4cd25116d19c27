"""A chase, as a table of rows with the reason for each."""

from collections.abc import Iterator
from string import ascii_lowercase

from cieq.kernel.chase import Tableau, pattern
from cieq.kernel.data import Json, read_plain
from cieq.kernel.statements import Independence, Join, Plain
from cieq.language import Problem
from cieq.render.document import Block, Math, Paragraph, Table, Text, joined, listed
from cieq.render.wording import named


def chase_blocks(problem: Problem, step: Json, proved: list[Plain]) -> list[Block]:
    goal = _dependency(read_plain(step["statement"], problem.variables))
    chase = _Chase(problem, [problem.variables.mask(names) for names in step["columns"]], goal)
    starts = len(chase.tableau.rows)
    used = {i for move in step["moves"] for i in move["rows"]}
    for k, move in enumerate(step["moves"], starts):
        source = step["from"][move["by"]]
        keep = k in used or not _is_fd(proved[source])
        chase.move(_dependency(proved[source]), source + 1, move["rows"], keep)
    reached = chase.tableau.reached() or 0
    if reached not in chase.numbers and not _is_fd(goal):
        chase.show(reached, "the same values, after these equalities")
    header, legend = _heads(problem, chase.tableau.columns)
    marked = [] if _is_fd(goal) else [chase.positions[reached]]
    table = Table(["row", *header, "reason"], chase.lines, marked, prose=[len(header) + 1])
    return [Paragraph(list(_opening(problem, goal))), table, *legend, chase.closing(reached)]


def _heads(problem: Problem, columns: list[int]) -> tuple[list[Math], list[Block]]:
    """A short heading for each set of variables, and sentences that spell out the long ones."""
    heads: list[Math] = []
    legend: list[Block] = []
    for column in columns:
        head = whole = named(column, problem)
        if column.bit_count() > 1 and len(whole) > 12:
            head = Math(f"{named(column & -column, problem)}, …")
            legend.append(Paragraph(["The column ", head, " stands for ", whole, "."]))
        heads.append(head)
    return heads, legend


def _dependency(statement: Plain) -> Independence | Join:
    if not isinstance(statement, Independence | Join):
        raise TypeError("a chase is about dependencies")
    return statement


def _is_fd(statement: Plain) -> bool:
    return isinstance(statement, Independence) and statement.left == statement.right


def _opening(problem: Problem, goal: Independence | Join) -> Iterator[str]:
    if isinstance(goal, Join):
        yield f"Take any {len(goal.components)} rows, one for each component, that agree where"
        yield " their components meet"
    elif goal.given:
        yield from ("Take any two rows that agree on ", named(goal.given, problem))
    else:
        yield "Take any two rows"
    yield ". Equal labels in a column are equal values. The premises force the rest:"


class _Chase:
    def __init__(self, problem: Problem, columns: list[int], goal: Independence | Join) -> None:
        self.problem, self.tableau = problem, Tableau(columns, goal)
        initials = [problem.variables.names(column & -column)[0][:1].lower() for column in columns]
        telling = len(set(initials)) == len(columns) and all(map(str.isalpha, initials))
        self.letters = (
            initials if telling else [ascii_lowercase[c % 26] for c in range(len(columns))]
        )
        self.labels: list[dict[int, int]] = [{} for _ in columns]
        self.lines: list[list[Text]] = []
        self.numbers: dict[int, int] = {}  # of the tableau's rows, as they are shown
        self.positions: dict[int, int] = {}
        for i in range(len(self.tableau.rows)):
            self.show(i, "start")

    def label(self, c: int, symbol: int) -> str:
        return f"{self.letters[c]}{self.labels[c].setdefault(symbol, len(self.labels[c]) + 1)}"

    def show(self, i: int, reason: str) -> None:
        self.numbers[i], self.positions[i] = len(self.numbers) + 1, len(self.lines)
        values = enumerate(map(self.tableau.value, self.tableau.rows[i]))
        self.lines.append([str(self.numbers[i]), *(Math(self.label(*v)) for v in values), reason])

    def move(self, by: Independence | Join, step: int, cited: list[int], keep: bool) -> None:
        """An FD's row only repeats values, so it is shown just when a later move needs it."""
        tableau = self.tableau
        rows = [tableau.rows[i] for i in cited]
        before = [{tableau.value(a) for a in column} for column in zip(*rows, strict=True)]
        tableau.apply(by, rows)
        reason = f"step {step} on rows {''.join(listed(str(self.numbers[i]) for i in cited))}"
        equalities = [self.merge(c, symbols) for c, symbols in enumerate(before)]
        if any(equalities):
            self.lines.append(["", *equalities, reason])
        if keep:
            self.show(len(tableau.rows) - 1, reason)

    def merge(self, c: int, symbols: set[int]) -> str:
        """The equality, if a column's symbols have just become one. The oldest label stays."""
        left = {self.tableau.value(symbol) for symbol in symbols}
        if len(left) == len(symbols):
            return ""
        labels = self.labels[c]
        ordered = sorted(symbols, key=labels.__getitem__, reverse=True)
        equality = Math(" = ".join(self.label(c, symbol) for symbol in ordered))
        labels[left.pop()] = labels[ordered[-1]]
        return equality

    def closing(self, reached: int) -> Paragraph:
        goal, problem = self.tableau.goal, self.problem
        if isinstance(goal, Independence) and _is_fd(goal):
            return Paragraph(["So rows 1 and 2 agree on ", named(goal.left, problem), " too."])
        components = [(k, c) for k, c in enumerate(pattern(goal)[0], 1) if k != reached + 1]
        matches = joined(((f"with row {k} on ", named(c, problem)) for k, c in components), "; ")
        lead = "By these equalities, row" if len(self.lines) > len(self.numbers) else "Row"
        return Paragraph(
            [f"{lead} {self.numbers[reached]} agrees ", *matches, ", as the goal asks."]
        )
