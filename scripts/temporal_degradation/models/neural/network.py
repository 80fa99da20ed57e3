"""A checkpoint in memory: its tokenizer, its weights under some head, and its device."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
import transformers

from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.settings import NeuralSettings
from temporal_degradation.models.neural.weights import load_weights
from temporal_degradation.models.progress import Progress
from temporal_degradation.store.notes import Truncation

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


def _tokenizer(source: str) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    # Without its files, transformers builds one to which every word is unknown.
    if not set(tokenizer.get_vocab()) - {*tokenizer.get_added_vocab(), "▁"}:
        raise StudyError(f"{source} has no tokenizer. Save the model's tokenizer there too.")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def _positions(config: Any, tokenizer: Any) -> int:
    """The most tokens that the model can read."""
    positions = getattr(config.get_text_config(), "max_position_embeddings", None) or 0
    if positions <= 0:  # it has no table of positions; XLNet says -1
        positions = 10**6
    elif re.search("roberta|camembert|mpnet|longformer", config.model_type):
        positions -= 2  # their table starts after the padding token's row
    return int(min(positions, tokenizer.model_max_length))


class Network:
    def __init__(self, settings: NeuralSettings, job: Job, pretrained: str | None) -> None:
        transformers.logging.disable_progress_bar()
        transformers.set_seed(job.seed)
        self.settings, self.job, self.device = settings, job, _device()
        self.source = os.path.expanduser(str(pretrained or job.start))
        self.config = transformers.AutoConfig.from_pretrained(self.source)
        self.tokenizer = _tokenizer(self.source)
        masked = type(self.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        self.kind = (
            ENCODER_DECODER if self.config.is_encoder_decoder else ENCODER if masked else DECODER
        )
        self.positions = _positions(self.config, self.tokenizer)
        self.max_length = self.text_length(self.positions, "")
        # Most updates are smaller than a step of bfloat16, which would round them away.
        self.dtype = getattr(torch, settings.dtype)
        if pretrained or settings.trains_every_weight:
            self.dtype = torch.float32
        self.model: Any = None
        self.new_modules: set[str] = set()
        print(f"{self.source}: {self.kind}, on {self.device}")

    def text_length(self, room: int, beside: str) -> int:
        """Only the default gives way to a model that has less room."""
        wanted = self.settings.max_length
        if wanted and wanted > room:
            raise StudyError(
                f"models.{self.job.cell.model}: `max_length` is {wanted:,}, but this model reads "
                f"at most {room:,} tokens{beside}. Lower it, or choose a model for longer texts."
            )
        return wanted or min(DEFAULT_LENGTHS[self.job.task_type.name], room)

    def load(self, head: str, folder: str | None = None, **settings: Any) -> None:
        model, self.new_modules = load_weights(
            head, folder or self.source, self.dtype, self.tokenizer.pad_token_id, **settings
        )
        self.model = model.to(self.device).eval()

    def add_lora(self, task_type: str | None) -> None:
        import peft

        lora = self.settings.lora
        assert lora
        # The checkpoint cannot give these back. PEFT cannot load one that lies within another.
        new = self.new_modules
        outermost = sorted(n for n in new if not any(n.startswith(f"{other}.") for other in new))
        config = peft.LoraConfig(
            task_type=task_type,
            r=lora.rank,
            lora_alpha=lora.alpha,
            lora_dropout=lora.dropout,
            target_modules=lora.target_modules or "all-linear",
            modules_to_save=outermost or None,
        )
        self.model = peft.get_peft_model(self.model, config)
        for weight in self.model.parameters():
            if weight.requires_grad:
                weight.data = weight.data.float()

    def tokenize(self, texts: Sequence[str], length: int, special: bool = True) -> list[list[int]]:
        # T5 counts its end-of-text tokens, so a literal "</s>" must not become one.
        if self.kind != ENCODER and (end := self.tokenizer.eos_token):
            texts = [text.replace(end, " ") for text in texts]
        encoded = self.tokenizer(
            list(texts), truncation=True, max_length=length, add_special_tokens=special
        )
        return [ids or [self.tokenizer.pad_token_id] for ids in encoded["input_ids"]]

    def truncation(self, texts: Sequence[str], length: int, special: bool = True) -> Truncation:
        too_long = [len(ids) > length for ids in self.tokenize(texts, length + 1, special)]
        return {"rows": len(texts), "truncated": sum(too_long)}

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
        is_wanted = self.settings.dtype == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=fast or is_wanted)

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
