"""What happens once in a run, before its first job."""

import os
import pickle
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, replacing
from temporal_degradation.execution.calls import Call, JobError
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.provenance import link_records
from temporal_degradation.models.base import Backend
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.loading import load_study

FROZEN = Path(".snakemake", "study.pickle")


def stop(error: StudyError) -> NoReturn:
    """At once: Snakemake would wrap any exception, SystemExit too, in a traceback."""
    print(f"\n{error}", file=sys.stderr, flush=True)
    os._exit(1)


def open_study(
    files: Sequence[str], overrides: Mapping[str, Any], conda: bool, is_main: bool
) -> Study:
    """A cluster job gets the study as the run found it, even if the config was edited since."""
    if not is_main:
        study: Study = pickle.loads(FROZEN.read_bytes())
        return study
    return load_study(files or ["config.yaml"], overrides, conda)


def preloads(study: Study) -> list[str]:
    """What a warm worker imports while Snakemake is still planning."""
    modules = ["temporal_degradation.models.stages", "temporal_degradation.tasks.scoring"]
    if any("scikit-learn" in model.libraries for model in study.models.values()):
        modules += ["sklearn.svm", "temporal_degradation.models.classical.tfidf"]
    return modules


def prepare(fingerprints: Fingerprints, pool: Pool) -> None:
    """If the study has changed, there will be work, so the workers start now."""
    link_records()
    current, last = fingerprints.study(), Path("results/study.json")
    if not last.exists() or read_json(last)["fingerprint"] != current:
        pool.warm_up()


def check_models(models: dict[str, Backend]) -> None:
    for name, model in models.items():
        try:
            model.check_thoroughly()
        except StudyError as error:
            raise StudyError(f"Error in the config:\n  models.{name}.{error}") from None


def check_and_freeze(study: Study, pool: Pool) -> None:
    try:
        pool.run(Call("execution.startup:check_models", (study.models,)), os.devnull)
    except JobError as error:
        raise StudyError(str(error)) from None
    with replacing(FROZEN) as partial:
        partial.write_bytes(pickle.dumps(study))


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint; with no names, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"
