"""The back ends by name."""

from importlib import import_module
from typing import Any

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.models.base import Backend

BACKENDS = {
    "command": "own.command:Command",
    "extractive": "classical.extractive:Extractive",
    "lead": "classical.lead:Lead",
    "lsa": "classical.lsa:Lsa",
    "nearest": "classical.nearest:Nearest",
    "openai": "served.backend:OpenAiApi",
    "predictions": "own.prediction_files:PredictionFiles",
    "python": "own.python_class:PythonClass",
    "sklearn": "classical.classifier:Classifier",
    "transformers": "neural.backend:Transformers",
}


def build_backend(settings: Any) -> Backend:
    if not isinstance(settings, dict) or "backend" not in settings:
        raise StudyError(f"add the key `backend`. {suggest('', BACKENDS)}")
    name = str(settings["backend"]).lower()
    if name not in BACKENDS:
        raise StudyError(f"there is no back end {name!r}. {suggest(name, BACKENDS)}")
    module, attribute = BACKENDS[name].split(":")
    backend: type[Backend] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return backend.model_validate(settings | {"backend": name})
