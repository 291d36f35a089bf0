"""Multiple-instance learners and query strategies. Nothing here needs a server."""

from .bags import Bags, Pool
from .config import LearnerConfig
from .estimators import MILIC, NSK, Auto, SMILe
from .learner import Learner
from .model import Model
from .models import MODELS
from .predictor import KeyInstance, Prediction, load_model
from .smile import Smile
from .strategies import STRATEGIES, Selection

__all__ = [
    "MILIC",
    "MODELS",
    "NSK",
    "STRATEGIES",
    "Auto",
    "Bags",
    "KeyInstance",
    "Learner",
    "LearnerConfig",
    "Model",
    "Pool",
    "Prediction",
    "SMILe",
    "Selection",
    "Smile",
    "load_model",
]
