"""Do these conditional independences, or these database dependencies, imply that one?

Each name is loaded on first use, so that `import cieq` costs next to nothing.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cieq.lazy import exports

__version__ = "0.1.0"

if TYPE_CHECKING:  # the same names as below, for editors and type checkers
    # isort: off
    from cieq.api import (
        check as check,
        implies as implies,
        parse as parse,
        problems as problems,
        statement as statement,
    )
    from cieq.errors import (
        CieqError as CieqError,
        InputError as InputError,
        InternalError as InternalError,
        Notice as Notice,
        Rejected as Rejected,
        Undecided as Undecided,
    )
    from cieq.explore import (
        atlas as atlas,
        closure as closure,
        compare as compare,
        cover as cover,
        design as design,
    )
    from cieq.interop import from_pgmpy as from_pgmpy
    from cieq.kernel.checker import Verdict as Verdict
    from cieq.kernel.statements import Semantics as Semantics
    from cieq.loading import load_network as load_network
    from cieq.models import (
        Metanetwork as Metanetwork,
        Schema as Schema,
        frequency as frequency,
        learn as learn,
    )
    from cieq.networks import (
        Aggregate as Aggregate,
        BayesianNetwork as BayesianNetwork,
        Factor as Factor,
        Fold as Fold,
        Function as Function,
        ImpossibleEvidence as ImpossibleEvidence,
        MarkovNetwork as MarkovNetwork,
        Node as Node,
        NoisyOr as NoisyOr,
        TooLarge as TooLarge,
    )
    from cieq.relations import (
        ProbabilisticRelation as ProbabilisticRelation,
        Relation as Relation,
        lee_equation as lee_equation,
        obtain as obtain,
        theorem10 as theorem10,
    )
    from cieq.render.drawing import draw as draw
    from cieq.result import Result as Result
    from cieq.sql import holds as holds, network_sql as network_sql

    from cieq.verification import verify as verify
# isort: on
_EXPORTS = {
    "errors": ("CieqError", "InputError", "InternalError", "Notice", "Rejected", "Undecided"),
    "kernel.statements": ("Semantics",),
    "kernel.checker": ("Verdict",),
    "result": ("Result",),
    "api": ("check", "implies", "parse", "problems", "statement"),
    "verification": ("verify",),
    "relations": ("ProbabilisticRelation", "Relation", "lee_equation", "obtain", "theorem10"),
    "networks": (
        "Aggregate",
        "BayesianNetwork",
        "Factor",
        "Fold",
        "Function",
        "ImpossibleEvidence",
        "MarkovNetwork",
        "Node",
        "NoisyOr",
        "TooLarge",
    ),
    "loading": ("load_network",),
    "interop": ("from_pgmpy",),
    "render.drawing": ("draw",),
    "sql": ("holds", "network_sql"),
    "models": ("Metanetwork", "Schema", "frequency", "learn"),
    "explore": ("atlas", "closure", "compare", "cover", "design"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)
__getattr__ = exports(__name__, _EXPORTS)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """Rich display and `%%cieq`. Inside IPython, importing cieq is enough."""
    import_module("cieq.notebook").install(shell)


if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    load_ipython_extension(_shell)
