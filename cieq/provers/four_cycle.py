"""What the four-cycle theorems add to the known statements of a core, under `positive`."""

from collections.abc import Callable, Iterator
from functools import partial

from cieq.kernel.data import Json
from cieq.kernel.four_cycle import theorems
from cieq.kernel.statements import Independence, Variables, union
from cieq.provers.placements import Placement, bits, placements
from cieq.search.cores import Core
from cieq.search.proofs import Step


def four_cycle_lemmas(
    core: Core, known: list[Independence], cite: Callable[[Independence], Step | None]
) -> Iterator[tuple[Independence, Step]]:
    def detail(sets: Placement, number: int, variables: Variables) -> Json:
        *cycle, given = map(core.lift, sets)
        names = variables.names
        return {
            "cycle": [*map(names, cycle)],
            "given": names(given | core.context),
            "theorem": number,
        }

    unknown = ~union(map(bits, known))
    for sets in placements(core.size):
        x, y, z, u, c = sets
        if bits(Independence(x, y, z | u | c)) & unknown:
            continue
        for number, (*conditions, conclusion) in enumerate(theorems(*sets), 1):
            if bits(conclusion) & unknown and not union(map(bits, conditions)) & unknown:
                sources = [step for step in map(cite, conditions) if step]
                if len(sources) == len(conditions):
                    lemma = core.lift_statement(conclusion)
                    yield (
                        lemma,
                        Step("four-cycle", lemma, *sources, detail=partial(detail, sets, number)),
                    )
