"""The partition job. The Snakefile imports it, so its work lies elsewhere."""

from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.partition.settings import Partitioning

LIBRARIES = ("babel", "numpy", "pyarrow", "python-calamine", "python-dateutil")


def partition(
    name: str,
    task: Partitioning,
    seeds: list[int],
    pretraining: dict[str, Pretraining],
    shuffle: bool,
    manifest_path: str,
) -> None:
    from temporal_degradation.partition.writing import write_partition

    write_partition(name, task, seeds, pretraining, shuffle, manifest_path)
