"""Formal Concept Analysis: implications, rules, lattices and stability, exact and fast."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcakit.answer import Answer
    from fcakit.concept import Concept
    from fcakit.concepts import Concepts
    from fcakit.context import Context
    from fcakit.errors import (
        ClusterError,
        FcaError,
        InexactError,
        InputError,
        LimitError,
        MemoryLimitError,
        TimeLimitError,
    )
    from fcakit.exploration import Exploration, explore
    from fcakit.implications import Implication, Implications
    from fcakit.lattice import Lattice
    from fcakit.options import limits
    from fcakit.reading import load, read
    from fcakit.reporting import report
    from fcakit.rules import Rule, Rules
    from fcakit.scaling.fitted import Scaling
    from fcakit.scaling.scales import bins, boolean, ignore, interordinal, labels, nominal, ordinal

__version__ = "0.1.0"

# Each name is imported on first use, which keeps Numba and Polars out of `import fcakit`.
_MODULES = {
    "answer": "Answer",
    "concept": "Concept",
    "concepts": "Concepts",
    "context": "Context",
    "errors": "ClusterError FcaError InexactError InputError LimitError "
    "MemoryLimitError TimeLimitError",
    "exploration": "Exploration explore",
    "implications": "Implication Implications",
    "lattice": "Lattice",
    "options": "limits",
    "reading": "load read",
    "reporting": "report",
    "rules": "Rule Rules",
    "scaling.fitted": "Scaling",
    "scaling.scales": "bins boolean ignore interordinal labels nominal ordinal",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = [
    "Answer",
    "ClusterError",
    "Concept",
    "Concepts",
    "Context",
    "Exploration",
    "FcaError",
    "Implication",
    "Implications",
    "InexactError",
    "InputError",
    "Lattice",
    "LimitError",
    "MemoryLimitError",
    "Rule",
    "Rules",
    "Scaling",
    "TimeLimitError",
    "bins",
    "boolean",
    "explore",
    "ignore",
    "interordinal",
    "labels",
    "limits",
    "load",
    "nominal",
    "ordinal",
    "read",
    "report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fcakit' has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(f"fcakit.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
