"""Files that a model's own jobs write, such as caches and counters. They are not its inputs.

One job may only read what another has written, so this is noted for the model as a whole.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from temporal_degradation.core.digests import digest
from temporal_degradation.store.paths import PROVENANCE
from temporal_degradation.study.fingerprints import Fingerprints


class SideFiles:
    def __init__(self, fingerprints: Fingerprints, model: str) -> None:
        self._watch = fingerprints.watch
        self._code = fingerprints.own_code(model)  # other code may take the same file as an input

    def _note(self, path: str) -> Path:
        return Path(PROVENANCE, "written", digest([self._code, path]))

    def sources(self, path: str) -> list[str] | None:
        """What the jobs that wrote the file had read, or None if none has written it."""
        if not (note := self._note(path)).exists():
            return None
        self._watch.forget(path)
        return sorted(set(map(json.loads, note.read_text().splitlines())))

    def add(self, path: str, sources: Iterable[str]) -> None:
        new = set(sources).difference(self.sources(path) or ())
        self._note(path).parent.mkdir(parents=True, exist_ok=True)
        with open(self._note(path), "a") as note:  # other jobs may be adding too
            note.write("".join(f"{json.dumps(source)}\n" for source in sorted(new)))
        self._watch.forget(path)
