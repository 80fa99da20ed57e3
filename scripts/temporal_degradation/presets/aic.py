"""AIC: an abstract's venue, AAAI or "ICML"."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from temporal_degradation.core.errors import StudyError
from temporal_degradation.presets.base import Preset
from temporal_degradation.presets.luu import REPOSITORY, luu_files, read_luu
from temporal_degradation.reading.tables import Batch

if TYPE_CHECKING:
    from temporal_degradation.presets.task import Task

RELEASE = (
    "https://media.githubusercontent.com/media/Kel-Lu/time-waits-for-no-one/"
    "536b513d64abbf2e2fcd7d08c056982829f9c9ea/data/aic/"
)
CHECKSUMS = Path(__file__).with_name("aic.sha256")
HOW_TO_GET = (
    f"Leave `source` out to download AIC, or fetch data/aic from {REPOSITORY} with Git LFS "
    "and set `source` to that folder."
)


def download() -> list[str]:
    """Fetch what the cache lacks. Every file is checked against its published checksum."""
    import pooch

    release = pooch.create(
        path=Path(os.environ.get("TDEVAL_CACHE") or pooch.os_cache("tdeval")) / "aic",
        base_url=os.environ.get("TDEVAL_AIC_URL", RELEASE).rstrip("/") + "/",
        registry={n: digest for digest, n in map(str.split, CHECKSUMS.read_text().splitlines())},
        retry_if_failed=2,
    )
    try:
        return [release.fetch(name, progressbar=True) for name in release.registry]
    except (OSError, ValueError) as error:
        raise StudyError(f"Could not download AIC: {error}\n{HOW_TO_GET}") from None


def read(task: "Task") -> Iterator[Batch]:
    files = luu_files(task.files() or download())
    if not files:
        raise StudyError(f"`source` has no train, dev or test *.forlabels.scores. {HOW_TO_GET}")
    return read_luu(files, task, ("label",), HOW_TO_GET)


AIC = Preset(
    defaults={
        "type": "classification",
        # The last files are named 2018-2020, but their dev and test papers end in 2019.
        "periods": ["2006-2008", "2009-2011", "2012-2014", "2015-2017", "2018-2019"],
        "labels": {"1": "AAAI", "2": "ICML"},
    },
    read=read,
    how_to_get=HOW_TO_GET,
    needs_source=False,
    download=download,
    note=(
        'None of the 1,590 dev and test papers that the release labels "ICML" is from ICML: '
        "nearly all are from ICMLC or ICMLA."
    ),
)
