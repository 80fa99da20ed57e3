"""Back end `openai`: any OpenAI-compatible server, zero-shot or with examples."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.core.settings import Count, Natural
from temporal_degradation.models.base import Isolated, Job, packaged_environment, require_extra
from temporal_degradation.models.placeholders import check_template, fill
from temporal_degradation.models.served.answers import as_json, only_labels, read_label
from temporal_degradation.models.served.dialect import DEFAULT_MAX_TOKENS, Request
from temporal_degradation.models.served.replies import FILTERED, SAMPLED
from temporal_degradation.store.notes import Noted, Notes, Truncation
from temporal_degradation.store.samples import Examples, Texts

DEFAULT_PROMPTS = {
    "classification": "Label the text as one of: {labels}. Answer with the label only.\n\n{text}",
    "summarization": "Summarize the text. Answer with the summary alone.\n\n{text}",
}


class OpenAiApi(Isolated):
    base_url: str
    checkpoint: Annotated[str | None, Field(alias="model")] = None
    prompt: str | None = None
    system: str | None = None
    shots: Natural = 0
    constrain: bool = False
    max_characters: Count = 8000
    max_tokens: Count | None = DEFAULT_MAX_TOKENS
    temperature: float | None = 0
    params: dict[str, Any] = {}
    api_key_env: str | None = None
    concurrency: Count = 4
    retries: Natural = 5
    timeout: Annotated[float, Field(gt=0)] = 120

    free_answers = True
    calls_server = True
    incidental = Isolated.incidental | {"api_key_env", "concurrency", "retries", "timeout"}

    @field_validator("base_url")
    @classmethod
    def _address_without_secrets(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise StudyError("write an address such as http://localhost:8000/v1.")
        if "@" in parts.netloc or parts.query:
            raise StudyError(
                "the address is saved with the results, so it takes no password or query. "
                "Use `api_key_env`."
            )
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _name_and_not_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise StudyError(
                "give the name of an environment variable, in capitals, and not the key."
            )
        return name

    @model_validator(mode="after")
    def _has_model_and_text(self) -> "OpenAiApi":
        if not self.checkpoint and not self.checkpoints:
            raise StudyError(
                "name the server's model with `model`, or one for each cutoff with `checkpoints`."
            )
        if self.prompt is not None:
            check_template("prompt", self.prompt, ("text", "labels"), ["text"], ["examples"])
        if self.constrain and "response_format" in self.params:
            raise StudyError("`constrain` sets `params.response_format` itself. Keep one.")
        return self

    @property
    def trains(self) -> bool:
        return self.shots > 0

    def environment(self) -> str:
        return super().environment() or packaged_environment("openai")

    def check(self, conda: bool) -> None:
        super().check(conda)
        if not conda:
            require_extra("openai", "openai")

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        """Draws the examples, taking the labels in turn."""
        if self.shots > train.rows:
            raise StudyError(
                f"`shots` is {self.shots}, but a period has {train.rows} training rows."
            )
        draw, by_label = random.Random(job.seed), defaultdict(list)
        for text, target in draw.sample(
            list(zip(train.texts(), train.targets(), strict=True)), train.rows
        ):
            by_label[target if job.task_type.has_labels else ""].append((text, target))
        in_turn = list(filter(None, chain.from_iterable(zip_longest(*by_label.values()))))
        write_json(folder / "examples.json", draw.sample(in_turn[: self.shots], self.shots))

    def _requests(self, job: Job, examples: list[list[str]], texts: list[str]) -> list[Request]:
        """A saved answer is found by its request's digest, so their form must stay as it is."""

        def question(text: str) -> dict[str, str]:
            values = {"text": text[: self.max_characters], "labels": ", ".join(job.labels)}
            return {
                "role": "user",
                "content": fill(self.prompt or DEFAULT_PROMPTS[job.task_type.name], values),
            }

        opening = [{"role": "system", "content": self.system}] if self.system else []
        is_constrained = self.constrain and job.task_type.has_labels
        for text, target in examples:
            answer = as_json(target) if is_constrained else target
            opening += [question(text), {"role": "assistant", "content": answer}]
        usual = {"max_tokens": self.max_tokens, "temperature": self.temperature}
        options = {name: value for name, value in usual.items() if value is not None} | self.params
        if is_constrained:
            options["response_format"] = only_labels(job.labels)
        return [
            {"model": job.start, "messages": [*opening, question(text)], "extra_body": options}
            for text in texts
        ]

    def _truncation(self, texts: list[str]) -> Truncation:
        return {"rows": len(texts), "truncated": sum(len(t) > self.max_characters for t in texts)}

    def predict(self, job: Job, test: Texts) -> Noted:
        from temporal_degradation.models.served.server import Server

        examples = read_json(f"{job.weights}/examples.json") if self.shots else []
        samples = {"test": test.texts(), "train": [text for text, _ in examples]}
        server = Server(self.base_url, self.api_key_env, self.retries, self.timeout)
        requests = self._requests(job, examples, samples["test"])
        replies = server.answer_all(requests, self.concurrency, job.cell)
        remarks = Counter(remark for reply in replies for remark in reply.remarks)
        notes: Notes = {
            "truncation": {split: self._truncation(t) for split, t in samples.items() if t},
            "filtered": remarks[FILTERED],
            "sampled": remarks[SAMPLED],
        }
        return Noted([reply.answer for reply in replies], notes)

    def interpret(self, answer: str, labels: Sequence[str]) -> str:
        return read_label(answer, labels)
