"""The public names. At run time each is imported on first use, from where this file says."""

from .algorithms.stability import StabilityBounds
from .context import Context
from .engine.options import limits
from .errors import (
    ClusterError,
    FcaError,
    InexactError,
    InputError,
    LimitError,
    MemoryLimitError,
    MissingExtraError,
    TimeLimitError,
)
from .results.answer import Answer
from .results.base import Result
from .results.concept import Concept
from .results.concepts import Concepts
from .results.diagram import Diagram
from .results.estimate import Estimate
from .results.evaluation import Evaluation, Evaluations
from .results.findings import Finding, Findings
from .results.graded import (
    GradedConcept,
    GradedConcepts,
    GradedImplication,
    GradedImplications,
    GradedLattice,
)
from .results.implications import Implication, Implications
from .results.lattice import Key, Keys, Labels, Lattice
from .results.mining import Level
from .results.rules import Rule, Rules
from .results.suspects import Suspect, Suspects
from .results.violations import Violation, Violations
from .scaling.fitted import FittedScale
from .scaling.scales import (
    Scale,
    bins,
    boolean,
    ignore,
    interordinal,
    intervals,
    labels,
    nominal,
    ordinal,
    positive,
    split,
)
from .scaling.scaling import Scaling
from .workflows.course import (
    apposition,
    arrows,
    complement,
    random_context,
    standard_scale,
    subposition,
    to_latex,
)
from .workflows.exploration import Exploration, explore
from .workflows.graded import GradedContext
from .workflows.reading import example, load, read
from .workflows.report import report

__version__: str
__all__ = [
    "Answer",
    "ClusterError",
    "Concept",
    "Concepts",
    "Context",
    "Diagram",
    "Estimate",
    "Evaluation",
    "Evaluations",
    "Exploration",
    "FcaError",
    "Finding",
    "Findings",
    "FittedScale",
    "GradedConcept",
    "GradedConcepts",
    "GradedContext",
    "GradedImplication",
    "GradedImplications",
    "GradedLattice",
    "Implication",
    "Implications",
    "InexactError",
    "InputError",
    "Key",
    "Keys",
    "Labels",
    "Lattice",
    "Level",
    "LimitError",
    "MemoryLimitError",
    "MissingExtraError",
    "Result",
    "Rule",
    "Rules",
    "Scale",
    "Scaling",
    "StabilityBounds",
    "Suspect",
    "Suspects",
    "TimeLimitError",
    "Violation",
    "Violations",
    "apposition",
    "arrows",
    "bins",
    "boolean",
    "complement",
    "example",
    "explore",
    "ignore",
    "interordinal",
    "intervals",
    "labels",
    "limits",
    "load",
    "nominal",
    "ordinal",
    "positive",
    "random_context",
    "read",
    "report",
    "split",
    "standard_scale",
    "subposition",
    "to_latex",
]
