"""Keep Snakemake's records of what made each file with the results, wherever those go."""

import os
from pathlib import Path

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import remove
from temporal_degradation.store.paths import PROVENANCE

_RECORDS = ("metadata", "incomplete")


def link_records() -> None:
    has_results = any(
        Path("results", name).exists() for name in ("cells", "partitions", "scores.csv")
    )
    if has_results and not Path(PROVENANCE, "metadata").is_dir():
        raise StudyError(
            f"{PROVENANCE} is missing, so nothing tells whether the results are current. "
            "Copy it along with them, or move results/ aside to start anew."
        )
    for name in _RECORDS:
        kept, link = Path(PROVENANCE, name), Path(".snakemake", name)
        kept.mkdir(parents=True, exist_ok=True)
        link.parent.mkdir(exist_ok=True)
        if not link.exists() or not link.samefile(kept):
            remove(link)
            # Relative, so that the study can move; resolved, in case .snakemake is a link itself.
            link.symlink_to(os.path.relpath(Path.cwd() / kept, link.parent.resolve()))
