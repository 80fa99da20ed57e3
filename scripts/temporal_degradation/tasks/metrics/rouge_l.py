"""ROUGE-L: rouge-score's F-measure, with stemming."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from temporal_degradation.core.versions import version
from temporal_degradation.tasks.metrics.base import Metric

if TYPE_CHECKING:
    import numpy as np


class RougeL(Metric):
    name, label = "rougeL", "ROUGE-L"
    compares = "text"
    libraries = ("numpy", "rouge-score", "nltk", "regex", "rapidfuzz")
    options = ("rouge_tokenizer",)

    def statistics(
        self,
        targets: Sequence[str],
        predictions: Sequence[str],
        rouge_tokenizer: str = "unicode",
        **_: Any,
    ) -> "np.ndarray":
        from temporal_degradation.tasks.metrics.rouge import f_measures

        return f_measures(targets, predictions, rouge_tokenizer)

    def signature(self, **options: Any) -> dict[str, Any]:
        return {
            "statistic": "mean F-measure",
            "tokenizer": options["rouge_tokenizer"],
            "stemmer": "porter",
            "rouge_score_version": version("rouge-score"),
        }
