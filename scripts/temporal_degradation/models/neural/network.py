"""A checkpoint in memory: its tokenizer, its weights under some head, and its device."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
import transformers

from temporal_degradation.errors import StudyError
from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.backend import Transformers
from temporal_degradation.progress import Progress

ENCODER, DECODER, ENCODER_DECODER = "encoder", "decoder-only", "encoder-decoder"
IGNORED = -100  # a label that the loss skips
DEFAULT_LENGTHS = {"classification": 128, "summarization": 512}

Encoded = dict[str, Any]  # one example: input_ids, and perhaps labels


def _device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    if given := os.environ.get("CUDA_VISIBLE_DEVICES"):
        cause = "check the driver" if torch.version.cuda else "install a build with CUDA"
        raise StudyError(
            f"This job was given the GPU {given}, but PyTorch {torch.__version__} cannot use it: "
            f"{cause}. To use the CPU, set `resources: {{gpus: 0}}` for the model."
        )
    return torch.device("cpu")


class Network:
    def __init__(self, settings: Transformers, job: Job, pretrained: str | None) -> None:
        transformers.logging.disable_progress_bar()
        transformers.set_seed(job.seed)
        self.settings, self.job = settings, job
        self.source = os.path.expanduser(str(pretrained or job.start))
        self.config = transformers.AutoConfig.from_pretrained(self.source)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.source)
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
        masked = type(self.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        self.kind = (
            ENCODER_DECODER if self.config.is_encoder_decoder else ENCODER if masked else DECODER
        )
        self.device = _device()
        self.positions = min(
            getattr(self.config, "max_position_embeddings", None) or 10**6,
            self.tokenizer.model_max_length,
        )
        self.max_length = min(settings.max_length or DEFAULT_LENGTHS[job.task_type], self.positions)
        self.model: Any = None
        self._new_modules: list[str] = []
        print(f"{self.source}: {self.kind}, on {self.device}")

    def load(self, head: str, folder: str | None = None, **options: Any) -> None:
        """`head` completes the name of an auto class, as in AutoModelForCausalLM."""
        model, report = getattr(transformers, f"AutoModel{head}").from_pretrained(
            folder or self.source,
            dtype=getattr(torch, self.settings.dtype),
            pad_token_id=self.tokenizer.pad_token_id,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **options,
        )
        fresh = [*report["missing_keys"], *(key[0] for key in report["mismatched_keys"])]
        self._new_modules = sorted({key.rpartition(".")[0] for key in fresh})
        if "score" in self._new_modules:
            # A decoder's last states are so large that a random head takes long to unlearn.
            torch.nn.init.zeros_(model.score.weight)
        self.model = model.to(self.device).eval()

    def add_lora(self, task_type: str | None) -> None:
        import peft

        lora = self.settings.lora
        assert lora
        config = peft.LoraConfig(
            task_type=task_type,
            r=lora.rank,
            lora_alpha=lora.alpha,
            lora_dropout=lora.dropout,
            target_modules=lora.target_modules or "all-linear",
            modules_to_save=self._new_modules or None,  # the checkpoint cannot give them back
        )
        self.model = peft.get_peft_model(self.model, config)

    def tokenize(self, texts: Sequence[str], length: int, special: bool = True) -> list[list[int]]:
        # T5 counts its end-of-text tokens, so a literal "</s>" must not become one.
        if self.kind != ENCODER and (end := self.tokenizer.eos_token):
            texts = [text.replace(end, " ") for text in texts]
        encoded = self.tokenizer(
            list(texts), truncation=True, max_length=length, add_special_tokens=special
        )
        return [ids or [self.tokenizer.pad_token_id] for ids in encoded["input_ids"]]

    def collate(self, examples: Sequence[Encoded], side: str = "right") -> dict[str, torch.Tensor]:
        def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
            tensors = [torch.tensor(row) for row in rows]
            return torch.nn.utils.rnn.pad_sequence(tensors, True, filler, side)

        ids = [example["input_ids"] for example in examples]
        batch = {
            "input_ids": padded(ids, self.tokenizer.pad_token_id),
            "attention_mask": padded([[1] * len(row) for row in ids], 0),
        }
        if "labels" in examples[0]:
            labels = [example["labels"] for example in examples]
            batch["labels"] = (
                torch.tensor(labels) if isinstance(labels[0], int) else padded(labels, IGNORED)
            )
        return {name: tensor.to(self.device) for name, tensor in batch.items()}

    def precision(self) -> AbstractContextManager[Any]:
        fast = self.device.type == "cuda" and torch.cuda.is_bf16_supported(
            including_emulation=False
        )
        return torch.autocast(self.device.type, torch.bfloat16, enabled=fast)

    def batches(self, examples: Sequence[Encoded]) -> Iterator[list[int]]:
        """Positions of examples of like length, which need little padding."""
        order = sorted(range(len(examples)), key=lambda i: -len(examples[i]["input_ids"]))
        size = 2 * self.settings.batch_size
        return (order[start : start + size] for start in range(0, len(order), size))

    def infer(
        self,
        examples: Sequence[Encoded],
        step: Callable[[dict[str, torch.Tensor]], Any],
        side: str = "right",
    ) -> list[Any]:
        """`step` gives one result for each example of a batch."""
        self.model.eval()
        batches, results = list(self.batches(examples)), [None] * len(examples)
        progress = Progress(self.job.cell, "predicting batch", len(batches))
        with torch.inference_mode(), self.precision():
            for positions in batches:
                batch = self.collate([examples[i] for i in positions], side)
                for position, result in zip(positions, step(batch), strict=True):
                    results[position] = result
                progress.advance()
        return results
