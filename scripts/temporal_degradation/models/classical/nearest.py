"""Back end `nearest`: the summary of the most similar training text."""

from pathlib import Path

from temporal_degradation.models.base import Backend, Job
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.storage import load_shared, save
from temporal_degradation.store.samples import Examples, Texts


class Nearest(Backend):
    features: Features = Features()

    task_types = ("summarization",)
    libraries = ("numpy", "scipy", "scikit-learn")

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        """The model is its training sample, so it is stored as a pointer and not as a copy."""
        from temporal_degradation.models.classical.similarity import index_of

        index_of(train, self.features)
        save(train, folder)

    def predict(self, job: Job, test: Texts) -> list[str]:
        from temporal_degradation.models.classical.similarity import index_of

        train = load_shared(job.weights)
        summaries = train.targets()
        return [summaries[row] for row in index_of(train, self.features).most_similar(test)]
