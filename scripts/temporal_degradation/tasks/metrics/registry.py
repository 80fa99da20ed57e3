"""The metrics by name."""

from temporal_degradation.tasks.metrics.accuracy import Accuracy
from temporal_degradation.tasks.metrics.macro_f1 import MacroF1
from temporal_degradation.tasks.metrics.rouge_l import RougeL

METRICS = {metric.name: metric for metric in (Accuracy(), MacroF1(), RougeL())}
