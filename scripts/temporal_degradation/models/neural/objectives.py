"""How a network is taught, judged and asked, for each type of task."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers import GenerationConfig

from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.neural.network import DECODER, ENCODER, IGNORED, Encoded, Network
from temporal_degradation.models.neural.weights import head_of, renew_head
from temporal_degradation.store.notes import Truncation
from temporal_degradation.store.samples import Examples

CUE = "\nTL;DR:"  # between a text and its summary, for a decoder-only model
SHORTEST_TEXT = 8  # tokens


class Objective(Protocol):
    lora_task: str

    def load(self, folder: str | None = None) -> None: ...
    def encode(self, texts: Sequence[str], targets: Sequence[str]) -> list[Encoded]: ...
    def dev_score(self, examples: Sequence[Encoded]) -> float: ...
    def predict(self, texts: Sequence[str]) -> list[str]: ...
    def truncation(self, texts: Sequence[str]) -> Truncation: ...
    def training_truncation(self, sample: Examples) -> dict[str, Truncation]: ...
    def used(self) -> dict[str, Any]: ...


class Classification:
    lora_task = "SEQ_CLS"

    def __init__(self, network: Network, labels: list[str]) -> None:
        self.network, self.labels = network, labels
        self._codes = {label: code for code, label in enumerate(labels)}

    def load(self, folder: str | None = None) -> None:
        network = self.network
        network.load(
            "ForSequenceClassification",
            folder,
            id2label=dict(enumerate(self.labels)),
            label2id=self._codes,
            problem_type="single_label_classification",
        )
        if not folder and not network.job.head_labels:
            renew_head(network.model, network.new_modules)
        for name, module in head_of(network.model).items():  # it is trained, also under LoRA
            module.float()
            network.new_modules.add(name)

    def encode(self, texts: Sequence[str], targets: Sequence[str]) -> list[Encoded]:
        pairs = zip(self.network.tokenize(texts, self.network.max_length), targets, strict=True)
        return [
            {"input_ids": ids, "labels": self._codes.get(label, IGNORED)} for ids, label in pairs
        ]

    def _classify(self, texts: Sequence[list[int]]) -> list[int]:
        examples = [{"input_ids": ids} for ids in texts]
        return self.network.infer(
            examples, lambda batch: self.network.model(**batch).logits.argmax(-1).tolist()
        )

    def dev_score(self, examples: Sequence[Encoded]) -> float:
        """Accuracy."""
        codes = self._classify([example["input_ids"] for example in examples])
        return sum(code == e["labels"] for code, e in zip(codes, examples, strict=True)) / len(
            codes
        )

    def predict(self, texts: Sequence[str]) -> list[str]:
        codes = self._classify(self.network.tokenize(texts, self.network.max_length))
        return [self.labels[code] for code in codes]

    def truncation(self, texts: Sequence[str]) -> Truncation:
        return self.network.truncation(texts, self.network.max_length)

    def training_truncation(self, sample: Examples) -> dict[str, Truncation]:
        return {"train": self.truncation(sample.texts())}

    def used(self) -> dict[str, Any]:
        head = "the checkpoint's" if self.network.job.head_labels else "new"
        return {"max_length": self.network.max_length, "head": head}


class Summarization:
    def __init__(self, network: Network) -> None:
        if network.kind == ENCODER:
            raise StudyError(
                f"{network.job.cell.model} is an encoder and cannot write summaries. "
                "List the tasks that it runs on under `tasks`."
            )
        self.network, self.continues = network, network.kind == DECODER
        self.lora_task = "CAUSAL_LM" if self.continues else "SEQ_2_SEQ_LM"
        self._length = network.settings.max_summary_length
        self._prefix = "summarize: " if "t5" in network.config.model_type else ""
        self._cue = network.tokenize([CUE], 16, special=False)[0] if self.continues else []
        left = network.positions - len(self._cue) - self._length
        if left < (SHORTEST_TEXT if self.continues else 0):
            raise StudyError(
                f"models.{network.job.cell.model}: `max_summary_length` is {self._length:,}, too "
                f"much for a model that holds {network.positions:,} tokens. Lower it."
            )
        self._room = network.max_length
        if self.continues:
            self._room = network.text_length(left, " beside a summary of `max_summary_length`")

    def load(self, folder: str | None = None) -> None:
        self.network.load("ForCausalLM" if self.continues else "ForSeq2SeqLM", folder)
        if self.network.new_modules and not self.network.settings.trains:
            raise StudyError(
                f"{self.network.source} has no layer that writes text, and with `epochs: 0` none "
                "is trained. Choose a language model's checkpoint, or leave `epochs` out."
            )
        # `generate` takes every setting that it is not given from here, penalties and bans too.
        model, tokenizer = self.network.model, self.network.tokenizer
        own = model.generation_config
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        model.generation_config = GenerationConfig(
            pad_token_id=tokenizer.pad_token_id,
            bos_token_id=own.bos_token_id,
            eos_token_id=sorted({*ends, tokenizer.eos_token_id} - {None}),
            decoder_start_token_id=own.decoder_start_token_id,
            forced_bos_token_id=own.forced_bos_token_id,  # BART's start, or mBART's language
        )

    def _prompts(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.network.tokenize([self._prefix + text for text in texts], self._room)
        return [ids + self._cue for ids in encoded]

    def truncation(self, texts: Sequence[str]) -> Truncation:
        return self.network.truncation([self._prefix + text for text in texts], self._room)

    def training_truncation(self, sample: Examples) -> dict[str, Truncation]:
        return {
            "train": self.truncation(sample.texts()),
            "train_summaries": self.network.truncation(*self._summaries(sample.targets())),
        }

    def _decoding(self) -> dict[str, Any]:
        first = self.network.model.generation_config.forced_bos_token_id
        own = {} if first is None else {"forced_bos_token_id": first}
        return {"max_new_tokens": self._length} | own | self.network.settings.generation.in_effect()

    def used(self) -> dict[str, Any]:
        return {"max_length": self._room} | self._decoding()

    def _summaries(self, targets: Sequence[str]) -> tuple[Sequence[str], int, bool]:
        """How to tokenize them. A decoder's follow the cue, and get their end token later."""
        if self.continues:
            return [f" {target}" for target in targets], self._length - 1, False
        return targets, self._length, True

    def encode(self, texts: Sequence[str], targets: Sequence[str]) -> list[Encoded]:
        network, prompts = self.network, self._prompts(texts)
        summaries = network.tokenize(*self._summaries(targets))
        if not self.continues:
            pairs = zip(prompts, summaries, strict=True)
            return [{"input_ids": prompt, "labels": summary} for prompt, summary in pairs]
        end = [network.tokenizer.eos_token_id]
        return [
            {"input_ids": prompt + summary + end, "labels": [IGNORED] * len(prompt) + summary + end}
            for prompt, summary in zip(prompts, summaries, strict=True)
        ]

    def dev_score(self, examples: Sequence[Encoded]) -> float:
        """Minus the loss, which needs no generation."""
        losses = self.network.infer(
            examples, lambda batch: [self.network.model(**batch).loss.item()] * len(batch["labels"])
        )
        return -float(sum(losses)) / len(losses)

    def _generate(self, batch: dict[str, torch.Tensor]) -> Any:
        network = self.network
        tokens = network.model.generate(**batch, **self._decoding())
        new = tokens[:, batch["input_ids"].shape[1] :] if self.continues else tokens
        return [
            text.strip() for text in network.tokenizer.batch_decode(new, skip_special_tokens=True)
        ]

    def predict(self, texts: Sequence[str]) -> list[str]:
        torch.manual_seed(self.network.job.seed)  # sampling must not depend on the cells before
        examples = [{"input_ids": ids} for ids in self._prompts(texts)]
        return self.network.infer(examples, self._generate, "left" if self.continues else "right")
