"""Fine-tune all weights, or LoRA adapters, and predict with the result."""

from pathlib import Path

from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.holdout import split_for_selection
from temporal_degradation.models.neural.network import Network
from temporal_degradation.models.neural.objectives import Classification, Objective, Summarization
from temporal_degradation.models.neural.settings import NeuralSettings
from temporal_degradation.models.neural.training import default_epochs, default_learning_rate, train
from temporal_degradation.models.neural.training_notes import FILE, training_truncation
from temporal_degradation.store.notes import Noted
from temporal_degradation.store.samples import Examples, Texts

_loaded: dict[str, Objective] = {}  # a fit predicts all its test sets in one process


def _objective(network: Network, labels: list[str]) -> Objective:
    return Classification(network, labels) if labels else Summarization(network)


def fit(settings: NeuralSettings, job: Job, sample: Examples, dev: Examples, folder: Path) -> None:
    network = Network(settings, job, job.pretrained)
    seen = sorted(set(sample.targets())) if job.task_type.has_labels else []
    labels = list(job.head_labels) or seen
    objective = _objective(network, labels)
    objective.load()
    if settings.lora:
        network.add_lora(objective.lora_task)
    learn, judge, judged = split_for_selection(sample, dev)
    examples = objective.encode(sample.texts()[learn], sample.targets()[learn])
    held_out = objective.encode(judge.texts()[judged], judge.targets()[judged])
    epochs = settings.epochs or default_epochs(len(examples), settings.batch_size)
    rate = settings.learning_rate or default_learning_rate(network)
    scores = train(network, examples, epochs, rate, lambda: objective.dev_score(held_out))
    network.model.save_pretrained(folder)
    network.tokenizer.save_pretrained(folder)
    record = {"labels": labels, "learning_rate": rate, "dev_scores": scores}
    write_json(folder / FILE, record | {"truncation": objective.training_truncation(sample)})


def _load(settings: NeuralSettings, job: Job) -> Objective:
    network = Network(settings, job, job.pretrained)
    labels = read_json(f"{job.weights}/{FILE}")["labels"] if job.weights else []
    objective = _objective(network, labels)
    objective.load(None if settings.lora else job.weights)
    if settings.lora and job.weights:
        from peft import PeftModel

        network.model = PeftModel.from_pretrained(network.model, job.weights)
    return objective


def predict(settings: NeuralSettings, job: Job, test: Texts) -> Noted:
    """Always from the saved weights, so that a cell is the same whichever job predicts it."""
    if job.weights not in _loaded:
        _loaded[job.weights] = _load(settings, job)
    objective, texts = _loaded[job.weights], test.texts()
    truncation = {"test": objective.truncation(texts)} | training_truncation(job.weights)
    return Noted(objective.predict(texts), {"used": objective.used(), "truncation": truncation})
