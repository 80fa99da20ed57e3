"""The pretrain, fit and predict jobs, which are the same for every back end."""

import json
import traceback
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, remove, replacing, write_json
from temporal_degradation.core.labels import composed, loose_spelling
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.store.notes import Noted, Notes
from temporal_degradation.store.samples import Examples, Texts, load

_AHEAD = "answers"  # beside the weights, since they are used up


def pretrain(model: Backend, job: Job, corpus: Texts) -> None:
    with replacing(str(job.pretrained), folder=True) as folder:
        model.pretrain(job, corpus, folder)


def _answers_file(model: Backend, job: Job, test: Texts) -> Path:
    """A fit outlives a change of the settings that only predicting uses; its answers must not."""
    settings = model.model_dump(mode="json", exclude=model.unused_up_to("predict"))
    return Path(job.weights).with_name(_AHEAD) / f"{digest([test.digest, settings])}.json"


def answers_ahead(model: Backend, job: Job, test: Texts) -> Path | None:
    """The file in which the fit has left this cell's answers, if it has."""
    if not (model.looks_ahead and job.weights):
        return None
    path = _answers_file(model, job, test)
    return path if path.exists() else None


def fit(model: Backend, job: Job, train: Examples, dev: Examples) -> None:
    remove(Path(job.weights).with_name(_AHEAD))
    with replacing(job.weights, folder=True) as folder:
        model.fit(job, train, dev, folder)
    for test in job.test_sets if model.looks_ahead else ():
        try:
            (path := _answers_file(model, job, test)).parent.mkdir(exist_ok=True)
            write_json(path, _answers(model, job, test))
        except Exception:
            # The fit is good. The cell's own job tries again and reports the failure.
            traceback.print_exc()
            break


def _answers(model: Backend, job: Job, test: Texts) -> tuple[list[str], Notes]:
    given = model.predict(job, test)
    noted = given if isinstance(given, Noted) else Noted(given, {})
    answers = ["" if answer is None else composed(str(answer)) for answer in noted.answers]
    if len(answers) != test.rows:
        raise StudyError(f"The model gave {len(answers):,} predictions for {test.rows:,} texts.")
    return answers, noted.notes


@lru_cache(maxsize=8)
def _label_of_spelling(
    labels: tuple[str, ...], renamed: tuple[tuple[str, str], ...]
) -> dict[str, str]:
    exact = dict(renamed) | {label: label for label in labels}
    return {loose_spelling(spelling): label for spelling, label in exact.items()} | exact


def _as_labels(answers: Sequence[str], job: Job, renamed: dict[str, str]) -> list[str]:
    """An answer that matches no label becomes the empty prediction, which is always wrong."""
    known = _label_of_spelling(job.labels, tuple(renamed.items()))
    return [known.get(answer) or known.get(loose_spelling(answer), "") for answer in answers]


def predict(
    model: Backend,
    job: Job,
    test: Texts,
    renamed_labels: dict[str, str],
    output: str,
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if ahead := answers_ahead(model, job, test):
        answers, notes = read_json(ahead)
        ahead.unlink()  # so that a forced rerun really predicts
    else:
        answers, notes = _answers(model, job, test)
    rows = load(test)
    columns = {"id": rows["id"], "target": rows["target"], "prediction": answers}
    if job.labels:
        meant = [model.interpret(answer, job.labels) for answer in answers]
        columns |= {"prediction": _as_labels(meant, job, renamed_labels), "answer": answers}
        if not model.calls_server and not any(columns["prediction"]):
            raise StudyError(
                f"No prediction is one of the task's labels: the first is {answers[0][:80]!r}, "
                f"and the labels are like {job.labels[0]!r}."
            )
    columns["prediction"] = pa.array(columns["prediction"], job.task_type.prediction_type())
    table = pa.table(columns, metadata={"notes": json.dumps(notes)})
    with replacing(output) as partial:
        pq.write_table(table, partial, use_dictionary=False, write_statistics=False)
