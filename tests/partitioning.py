"""The partition job, called directly in the current folder."""

from pathlib import Path

from temporal_degradation.partition.job import partition
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.presets.task import Task
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.samples import read_sample


def split(seeds=(0,), corpus=None, shuffle=False, **settings):
    defaults = {} if "preset" in settings else {"type": "classification", "source": "data.csv"}
    corpora = {"m": Pretraining(**corpus)} if corpus else {}
    task = Task.model_validate(defaults | settings)
    partition("t", task, list(seeds), corpora, shuffle, "results/partitions/t/manifest.json")
    return Manifest("t")


def rows_of(sample):
    return read_sample(sample).to_pandas()


def manifest_text():
    return Path("results/partitions/t/manifest.json").read_text()
