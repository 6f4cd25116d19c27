"""The chase, for relations. It ends in a proof or a counter-example, or not at all."""

from cieq.kernel.chase import pattern
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Join, Variables, members, union
from cieq.kernel.witnesses import Table, coded
from cieq.provers.chase.order import FINISHED, TOO_LARGE, Chase
from cieq.search.proofs import Step
from cieq.search.task import Search, Task


def chase(task: Task) -> Search[Step | Table | None]:
    yield 50 + 15 * len(task.facts)
    core = task.core
    search = Chase(core)
    last = yield from search.run()
    if last == TOO_LARGE:
        return None
    if last == FINISHED:
        rows = coded(dict.fromkeys(map(tuple, search.tableau.rows)))
        return Table.of(task.width, [block & -block for block in core.blocks], rows, None)
    moves = search.tableau.needed(last)
    cited = {by: i for i, by in enumerate(dict.fromkeys(move.by for move in moves))}
    sources = [core.joins[s] if isinstance(s, Join) else core.cite(s) for s in cited]
    starts = len(pattern(core.goal)[0])
    # In the certificate every move adds a row, an FD's too.
    number = {m.made: starts + i for i, m in enumerate(moves)} | {r: r for r in range(starts)}

    def detail(variables: Variables) -> Json:
        used = union([core.goal.scope, *(s.scope for s in cited)])
        columns = [core.blocks[c] for c in members(used)] + [core.context] * bool(core.context)
        written = []
        for by, rows, _ in moves:
            # The step that a move cites may have its sides the other way round.
            source = sources[cited[by]].statement
            if isinstance(by, Independence) and isinstance(source, Independence):
                rows = rows if source.left & core.lift(by.left) else rows[::-1]
            written.append({"by": cited[by], "rows": [number[r] for r in rows]})
        return {"columns": [variables.names(column) for column in columns], "moves": written}

    return Step("chase", task.goal, *sources, detail=detail)
