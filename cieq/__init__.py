"""Do these conditional independences, or these database dependencies, imply that one?

Each name is loaded on first use, so that `import cieq` costs next to nothing.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    pass

_EXPORTS = {
    "cieq.errors": ("CieqError", "InputError", "InternalError", "Notice", "Rejected", "Undecided"),
    "cieq.kernel.statements": ("Semantics",),
    "cieq.kernel.checker": ("Verdict",),
    "cieq.result": ("Result",),
    "cieq.api": ("check", "implies", "parse", "problems", "statement", "verify"),
    "cieq.relations": ("ProbabilisticRelation", "Relation", "lee_equation", "obtain", "theorem10"),
    "cieq.networks": (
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
    "cieq.loading": ("load_network",),
    "cieq.interop": ("from_pgmpy",),
    "cieq.render.drawing": ("draw",),
    "cieq.sql": ("holds", "network_sql"),
    "cieq.models": ("Metanetwork", "Schema", "frequency", "learn"),
    "cieq.explore": ("atlas", "closure", "compare", "cover", "design"),
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'cieq' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOME[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """Rich display and `%%cieq`. Inside IPython, importing cieq is enough."""
    import_module("cieq.notebook").install(shell)


if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    load_ipython_extension(_shell)
