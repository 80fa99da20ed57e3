"""Back end `extractive`: a sentence ranker that learns which sentences resemble summaries."""

from pathlib import Path
from statistics import median_low

from temporal_degradation.core.sentences import split_sentences
from temporal_degradation.core.settings import Count
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.storage import load_shared, save
from temporal_degradation.store.samples import Examples, Texts


class Extractive(Backend):
    features: Features = Features()
    sentences: Count | None = None  # default: as many as the training summaries have

    task_types = ("summarization",)
    libraries = ("numpy", "scipy", "scikit-learn")

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        from temporal_degradation.models.classical.sentence_ranker import SentenceRanker

        length = self.sentences or median_low(len(split_sentences(s)) for s in train.targets())
        save((SentenceRanker(train, self.features), length), folder)

    def predict(self, job: Job, test: Texts) -> list[str]:
        ranker, length = load_shared(job.weights)
        return list(ranker.summarise(test, length))
