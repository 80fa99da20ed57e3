"""A cell's replies on disk: each is saved as it arrives, and never bought twice."""

import json
import threading
from contextlib import suppress
from pathlib import Path

from temporal_degradation.core.periods import match_period
from temporal_degradation.models.served.replies import CUT_OFF, Reply
from temporal_degradation.store.paths import NONE, Cell

ANSWERS = "results/answers/{server}/{task}/{pretrain},{train},{seed},{eval}.jsonl"


def _overlap(one: str, other: str) -> bool:
    first, second = match_period(one), match_period(other)
    return first.overlaps(second) if first and second else one == other == NONE


class Journal:
    """A line is a JSON list: the digest of the request, the reply's text, and any remarks."""

    def __init__(self, server: str, cell: Cell) -> None:
        self._path = Path(ANSWERS.format(server=server, **cell._asdict()))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._cell, self._lock = cell, threading.Lock()

    def _may_share_requests(self, path: Path) -> bool:
        """A period that was renamed, split or merged still has its texts."""
        cell, parts = self._cell, path.stem.split(",")
        return (
            parts[::2] == [cell.pretrain, cell.seed]
            and _overlap(parts[1], cell.train)
            and _overlap(parts[-1], cell.eval)
        )

    def read(self) -> dict[str, Reply]:
        paths = filter(self._may_share_requests, self._path.parent.glob("*.jsonl"))
        replies = {}
        for path in sorted(paths, key=lambda path: (path == self._path, path)):  # its own win
            for line in path.read_text().splitlines():
                with suppress(ValueError):  # a line that a crash cut off
                    request, text, *remarks = json.loads(line)
                    reply = Reply(text, tuple(remarks))
                    # Format 1 also saved replies that ran out of tokens within [THINK].
                    if reply.answer or not text.endswith(CUT_OFF):
                        replies[request] = reply
        return replies

    def save(self, request: str, reply: Reply) -> None:
        with self._lock, open(self._path, "a") as file:
            file.write(f"\n{json.dumps([request, reply.text, *reply.remarks])}")
