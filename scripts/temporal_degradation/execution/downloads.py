"""The jobs that fetch a preset's data or a checkpoint."""

from contextlib import suppress

from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.models.neural import hub
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.presets.task import Task
from temporal_degradation.store.paths import RELEASE_DOWNLOAD


def release_of(task: Task) -> list[str]:
    """The record of the download that a task needs, if any."""
    downloads = task.preset and not task.source and find_preset(task.preset).download
    return [RELEASE_DOWNLOAD.format(preset=task.preset)] if downloads else []


def download_release(preset: str, record: str) -> None:
    download = find_preset(preset).download
    write_json(record, download() if download else [])


def is_downloaded(record: str, revision: str) -> bool:
    with suppress(OSError, ValueError, KeyError):
        found = read_json(record)
        return found["revision"] == revision and not hub.missing_files(found["folder"])
    return False
