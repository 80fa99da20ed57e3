"""Back end `transformers`: encoders, encoder-decoders and decoder-only models."""

from pathlib import Path

from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.settings import NeuralSettings
from temporal_degradation.store.notes import Noted
from temporal_degradation.store.samples import Examples, Texts


class Transformers(NeuralSettings):
    def pretrain(self, job: Job, corpus: Texts, folder: Path) -> None:
        from temporal_degradation.models.neural.pretraining import pretrain

        pretrain(self, job, corpus, folder)

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        if self.frozen:
            from temporal_degradation.models.neural.frozen import fit
        else:
            from temporal_degradation.models.neural.finetuning import fit

        fit(self, job, train, dev, folder)

    def predict(self, job: Job, test: Texts) -> Noted:
        if self.frozen:
            from temporal_degradation.models.neural.frozen import predict
        else:
            from temporal_degradation.models.neural.finetuning import predict

        return predict(self, job, test)
