"""Tell the data in a folder or archive from what exporters and publishers put beside it."""

import os
import re
from collections.abc import Collection
from pathlib import PurePath

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.finding import find_files

# Only what is known to be no data: to skip an unknown file could lose rows in silence.
_SIDECAR = re.compile(
    r"""(readme|licen[cs]e|copying|notice|citation|changelog)(\.(txt|html))?
    | _success | _(common_)?metadata | _(started|committed)_\w+ | .*_\$folder\$
    | (dataset[_-](infos?|dict|metadata)|datapackage|croissant|label2id|id2label)\.json
    | requirements\.txt | sample_?submission\.csv
    | cache-[0-9a-f_]+(_of_\d+)?\.arrow
    | (md5|sha\d+)sums?(\.txt)? | thumbs\.db | desktop\.ini | \..*
    | .*\.(md|rst|pdf|py|ipynb|sh|ya?ml|toml|cff|bib|lock|crc|md5|sha\d+|png|jpe?g|svg)""",
    re.IGNORECASE | re.VERBOSE,
)
_WORKING_FOLDERS = {"_temporary", "_spark_metadata", "__MACOSX"}


def is_sidecar(path: str, beside: Collection[str]) -> bool:
    """`beside` has the paths that were found with it."""
    folder, name = os.path.split(path)
    if name == "state.json":
        return os.path.join(folder, "dataset_info.json") in beside
    return bool(_SIDECAR.fullmatch(name) or _WORKING_FOLDERS & set(PurePath(folder).parts))


def _is_empty_part(path: str) -> bool:
    """Spark writes one for each task that had no rows."""
    return os.path.basename(path).startswith("part-") and not os.path.getsize(path)


def data_files(patterns: list[str]) -> list[str]:
    """A file that is named outright always counts."""
    found, named = set(find_files(patterns)), set(map(os.path.expanduser, patterns))
    if log := next((path for path in found if "_delta_log" in PurePath(path).parts), None):
        raise StudyError(
            f"{log.partition('_delta_log')[0]} is a Delta table, whose folder also holds deleted "
            "rows. Export the table as Parquet."
        )
    files = [p for p in found if p in named or not (is_sidecar(p, found) or _is_empty_part(p))]
    if found and not files:
        raise StudyError(f"there is no data file among {listing(sorted(found))}.")
    return sorted(files)
