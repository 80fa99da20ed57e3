"""The task types by name."""

from temporal_degradation.tasks.classification import Classification
from temporal_degradation.tasks.summarization import Summarization

TASK_TYPES = {kind.name: kind for kind in (Classification(), Summarization())}
