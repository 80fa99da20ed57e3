"""A frozen encoder under logistic regression. Each sample is embedded once, for all fits."""

from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from temporal_degradation.core.files import replacing, write_json
from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.holdout import split_for_selection
from temporal_degradation.models.neural.settings import NeuralSettings
from temporal_degradation.models.neural.training_notes import FILE, training_truncation
from temporal_degradation.models.storage import load_shared, save
from temporal_degradation.store.notes import Noted, Notes, Truncation
from temporal_degradation.store.samples import Examples, Texts

STRENGTHS = (0.001, 0.01, 0.1, 1.0)  # scikit-learn's C, chosen on dev

_encoders: dict[str, Any] = {}


def _embed(settings: NeuralSettings, job: Job, texts: list[str]) -> dict[str, Any]:
    """The mean of the last layer over a text's tokens."""
    from temporal_degradation.models.neural.network import ENCODER_DECODER, Network

    if job.start_fingerprint not in _encoders:
        network = _encoders[job.start_fingerprint] = Network(settings, job, job.pretrained)
        network.load("")
    network = _encoders[job.start_fingerprint]
    encoder = network.model.get_encoder() if network.kind == ENCODER_DECODER else network.model

    def pooled(batch: dict[str, Any]) -> Any:
        mask = batch["attention_mask"][..., None]
        states = encoder(**batch).last_hidden_state.float()
        return ((states * mask).sum(1) / mask.sum(1)).cpu().numpy()

    examples = [{"input_ids": ids} for ids in network.tokenize(texts, network.max_length)]
    return {
        "vectors": np.array(network.infer(examples, pooled)),
        "truncated": network.truncation(texts, network.max_length)["truncated"],
        "max_length": network.max_length,
    }


def _embedded(settings: NeuralSettings, job: Job, sample: Texts) -> dict[str, np.ndarray]:
    folder = Path("results/embeddings", job.cell.task, job.cell.model, job.start_fingerprint)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{sample.digest}.npz"
    with FileLock(path.with_suffix(".lock")):  # fits that run side by side share test sets
        if not path.exists():
            print(f"Embedding {sample.path}")
            with replacing(path) as partial, open(partial, "wb") as file:
                np.savez(file, **_embed(settings, job, sample.texts()))
    with np.load(path) as saved:
        return dict(saved)


def _truncation(embedded: dict[str, np.ndarray]) -> Truncation:
    return {"rows": len(embedded["vectors"]), "truncated": int(embedded["truncated"])}


def fit(settings: NeuralSettings, job: Job, sample: Examples, dev: Examples, folder: Path) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    learn, judge, judged = split_for_selection(sample, dev)
    embedded = _embedded(settings, job, sample)
    vectors, targets = embedded["vectors"][learn], sample.targets()[learn]
    held_out = _embedded(settings, job, judge)["vectors"][judged], judge.targets()[judged]
    candidates = [
        make_pipeline(StandardScaler(), LogisticRegression(C=strength, max_iter=1000)).fit(
            vectors, targets
        )
        for strength in STRENGTHS
    ]
    save(max(candidates, key=lambda candidate: candidate.score(*held_out)), folder)
    write_json(folder / FILE, {"truncation": {"train": _truncation(embedded)}})


def predict(settings: NeuralSettings, job: Job, test: Texts) -> Noted:
    embedded = _embedded(settings, job, test)
    trained_on = training_truncation(job.weights)
    notes: Notes = {
        "used": {"max_length": int(embedded["max_length"])},
        "truncation": {"test": _truncation(embedded)} | trained_on,
    }
    return Noted(load_shared(job.weights).predict(embedded["vectors"]).tolist(), notes)
