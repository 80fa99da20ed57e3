"""The settings of a pretraining corpus. Back ends import them, so they import no reader."""

from temporal_degradation.core.settings import Count, PeriodList
from temporal_degradation.reading.sources import DatedSource


class Pretraining(DatedSource):
    """Without a `source`, the corpus is the task's own non-test text."""

    cutoffs: PeriodList
    size: Count | None = None
