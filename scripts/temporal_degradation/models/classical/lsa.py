"""Back end `lsa`: word vectors learnt from a pretraining corpus, under a fine-tuned classifier."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from temporal_degradation.core.settings import Count
from temporal_degradation.models.base import Job
from temporal_degradation.models.classical.classifier import Classifier
from temporal_degradation.models.classical.features import Features, Frequency
from temporal_degradation.models.storage import load_shared, save
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.store.samples import Examples, Texts


class LsaFeatures(Features):
    min_df: Frequency = 2
    max_features: Count | None = 30_000
    sublinear_tf: bool = True


class Lsa(Classifier):
    pretraining: Annotated[Pretraining, Field(alias="pretrain")]
    dimensions: Count = 100
    features: LsaFeatures = LsaFeatures()

    first_used_in = dict.fromkeys(("estimator", "params"), "fit")

    def corpus_settings(self) -> Pretraining:
        return self.pretraining

    def pretrain(self, job: Job, corpus: Texts, folder: Path) -> None:
        from sklearn.utils.extmath import randomized_svd

        from temporal_degradation.models.classical.tfidf import Tfidf, count

        counts = count(corpus, self.features)
        tfidf = Tfidf.learn(counts, self.features)
        matrix = tfidf.transform(counts).astype("float32")
        _, _, vectors = randomized_svd(matrix, min(self.dimensions, *matrix.shape), random_state=0)
        save((tfidf, vectors.T.copy()), folder)

    def learn_features(self, train: Examples) -> None:
        """Words that pretraining never saw stay unknown."""

    def encode(self, job: Job, learnt: Any, sample: Texts) -> Any:
        from sklearn.preprocessing import normalize

        tfidf, vectors = load_shared(str(job.pretrained))
        return normalize(super().encode(job, tfidf, sample).astype("float32") @ vectors)
