"""What a model's jobs may use. None of it is part of a result's identity."""

from temporal_degradation.core.settings import Count, Natural, Settings


class Resources(Settings):
    threads: Count = 1
    mem_mb: Count | None = None
    runtime: Count | None = None  # minutes for a pretraining, or for a fit with its cells
    gpus: Natural | None = None
    partition: str | None = None
