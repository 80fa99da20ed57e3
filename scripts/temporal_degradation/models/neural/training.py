"""The training loop: AdamW with warm-up and linear decay, keeping the best epoch."""

import math
import random
from collections.abc import Callable, Sequence

import torch
from transformers import get_linear_schedule_with_warmup

from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.neural.network import Encoded, Network
from temporal_degradation.models.progress import Progress

USUAL_EPOCHS, MOST_EPOCHS, FEWEST_STEPS = 3, 10, 200
BATCHES_SORTED_TOGETHER = 20


def default_epochs(examples: int, batch_size: int) -> int:
    """A small sample gets more passes, or the model would hardly move."""
    return min(max(USUAL_EPOCHS, math.ceil(FEWEST_STEPS * batch_size / examples)), MOST_EPOCHS)


def default_learning_rate(network: Network) -> float:
    """Narrow models need a higher rate: 3e-5 suits BERT-base, and 4e-4 a width of 128."""
    width = network.config.get_text_config().hidden_size
    rate = 3e-4 if "t5" in network.config.model_type else 3e-5 * (768 / width) ** 1.4
    return min(max(10 * rate, 2e-4), 2e-3) if network.settings.lora else min(rate, 1e-3)


def _shuffled_batches(
    examples: Sequence[Encoded], size: int, draw: random.Random
) -> list[list[Encoded]]:
    """Random batches of like length, which need little padding."""
    shuffled, batches = draw.sample(examples, len(examples)), []
    for start in range(0, len(shuffled), size * BATCHES_SORTED_TOGETHER):
        run = sorted(
            shuffled[start : start + size * BATCHES_SORTED_TOGETHER],
            key=lambda e: len(e["input_ids"]),
        )
        batches += [run[i : i + size] for i in range(0, len(run), size)]
    return draw.sample(batches, len(batches))


def train(
    network: Network,
    examples: Sequence[Encoded],
    epochs: int,
    rate: float,
    dev_score: Callable[[], float] | None = None,
) -> list[float]:
    """Returns each epoch's dev score, and leaves the model as it was at the best of them."""
    model, size = network.model, network.settings.batch_size
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=0.01, fused=True)
    steps = epochs * math.ceil(len(examples) / size)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 16, steps)
    draw, progress = (
        random.Random(network.job.seed),
        Progress(network.job.cell, "training step", steps),
    )
    scores: list[float] = []
    best: list[torch.Tensor] = []
    for epoch in range(1, epochs + 1):
        model.train()
        for batch in _shuffled_batches(examples, size, draw):
            with network.precision():
                loss = model(**network.collate(batch)).loss
            if not torch.isfinite(loss):
                raise StudyError(
                    "Training diverged: the loss is not finite. Lower `learning_rate`."
                )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            progress.advance()
        if dev_score:
            scores.append(dev_score())
            if scores[-1] == max(scores) and epoch < epochs:
                best = [weight.detach().to("cpu", copy=True) for weight in weights]
        print(f"Epoch {epoch} of {epochs}" + (f": dev score {scores[-1]:.4f}" if scores else ""))
    if scores and scores[-1] < max(scores):
        for weight, kept in zip(weights, best, strict=True):
            weight.data.copy_(kept)
    return scores
