"""From paths, globs and folders to files."""

import glob
import os
from pathlib import Path

from temporal_degradation.core.errors import StudyError, suggest


def find_files(patterns: list[str]) -> list[str]:
    """Expand files, globs and folders. A file that is named twice counts once."""
    found: dict[str, str] = {}
    for pattern in map(os.path.expanduser, patterns):
        matches = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
        files = [
            str(file)
            for match in map(Path, sorted(matches))
            for file in (sorted(match.rglob("*")) if match.is_dir() else [match])
            # Editors and archivers leave hidden and lock files beside the data.
            if file.is_file()
            and not any(
                part.startswith((".", "__pycache__", "__MACOSX"))
                for part in file.relative_to(match).parts
            )
            and not file.name.startswith("~$")
        ]
        if not files:
            beside = glob.glob(os.path.join(glob.escape(os.path.dirname(pattern)), "*"))
            raise StudyError(
                f"no file matches {pattern!r}. Paths are relative to the study's folder. "
                + (suggest(pattern, beside) if beside else "")
            )
        found |= {os.path.realpath(file): file for file in files}
    return sorted(found.values())
