"""Multiple-instance learners and query strategies. Nothing here needs a server.

A `Learner` fits a `Model` to a `TrainingSet`. The model draws on four folders: `pool` (the bags, and what
needs no label), `models`, `querying` and `judging`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .arrays import smallest
from .config import LearnerConfig
from .judging.audit import MIN_PER_CLASS, Estimate, Quality, draw_audit, estimate_quality
from .judging.recall import RECALL_CONFIDENCE, Recall, estimate_recall
from .judging.stopping import STABLE_CHECKPOINTS, STABLE_THRESHOLD, checkpoints, is_stable, stability
from .learner import Learner
from .model import Matches, Model
from .models import MODELS
from .models.predictor import KeyInstance, Prediction, load_model
from .models.smile import ShuffleOptions
from .pool.bags import Bags, Pool
from .querying.strategies import STRATEGIES, Selection
from .solvers import load_solvers
from .training import TrainingSet
from .work import interruptible

if TYPE_CHECKING:
    from .estimators import MILIC, NSK, Auto, SMILe

__all__ = [
    "MILIC",
    "MIN_PER_CLASS",
    "MODELS",
    "NSK",
    "RECALL_CONFIDENCE",
    "STABLE_CHECKPOINTS",
    "STABLE_THRESHOLD",
    "STRATEGIES",
    "Auto",
    "Bags",
    "Estimate",
    "KeyInstance",
    "Learner",
    "LearnerConfig",
    "Matches",
    "Model",
    "Pool",
    "Prediction",
    "Quality",
    "Recall",
    "SMILe",
    "Selection",
    "ShuffleOptions",
    "TrainingSet",
    "checkpoints",
    "draw_audit",
    "estimate_quality",
    "estimate_recall",
    "interruptible",
    "is_stable",
    "load_model",
    "load_solvers",
    "smallest",
    "stability",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The estimators are imported on first use, since they alone cannot do without scikit-learn."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".estimators", __name__), name)
