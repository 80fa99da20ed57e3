"""Tables, figures and a report that are no longer the config's must not pass for it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from temporal_degradation.core.files import remove
from temporal_degradation.execution.summaries import everything
from temporal_degradation.store.paths import OUTDATED
from temporal_degradation.study.ledger import Ledger
from temporal_degradation.study.steps import Step

NOTICE = f"Tables, figures or a report that are out of date have been moved to {OUTDATED}/."


def _aside(path: str) -> Path:
    return Path(OUTDATED, path.removeprefix("results/"))


def set_aside(steps: Iterable[Step]) -> list[Path]:
    paths = [path for step in steps for path in step.outputs if os.path.exists(path)]
    for path in paths:
        remove(_aside(path))
        _aside(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, _aside(path))
    return list(map(_aside, paths))


def outdated(ledger: Ledger) -> list[Step]:
    return [step for step in everything(ledger.plan.study) if not ledger.stands(step)]


def drop_replaced(step: Step) -> None:
    """Once a result is made again, its predecessor goes, as if it had been overwritten."""
    for path in map(_aside, step.outputs):
        remove(path)
        with suppress(OSError):  # as long as the folders hold others
            os.removedirs(path.parent)
