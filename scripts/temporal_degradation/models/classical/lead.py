"""Back end `lead`: the first sentences of the text. It has nothing to train."""

from temporal_degradation.core.sentences import split_sentences
from temporal_degradation.core.settings import Count
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.store.samples import Texts


class Lead(Backend):
    sentences: Count = 1

    task_types = ("summarization",)

    @property
    def trains(self) -> bool:
        return False

    def predict(self, job: Job, test: Texts) -> list[str]:
        return [" ".join(split_sentences(text)[: self.sentences]) for text in test.texts()]
