"""Continued pretraining, by the objective that suits the architecture."""

import random
from pathlib import Path

from temporal_degradation.models.base import Job
from temporal_degradation.models.neural.network import DECODER, ENCODER, IGNORED, Encoded, Network
from temporal_degradation.models.neural.objectives import Summarization
from temporal_degradation.models.neural.settings import NeuralSettings
from temporal_degradation.models.neural.training import default_learning_rate, train
from temporal_degradation.store.samples import Texts

MASKED_SHARE = 0.15


def _masked(network: Network, ids: list[int], draw: random.Random) -> Encoded:
    """BERT's recipe: of the chosen tokens, 80% are masked, 10% replaced and 10% kept."""
    tokenizer, inputs, labels = network.tokenizer, list(ids), [IGNORED] * len(ids)
    words = range(1, len(ids) - 1) or range(len(ids))  # the ends are special tokens
    for position in draw.sample(words, max(round(MASKED_SHARE * len(words)), 1)):
        labels[position], chance = ids[position], draw.random()
        if chance < 0.9:
            inputs[position] = (
                tokenizer.mask_token_id if chance < 0.8 else draw.randrange(tokenizer.vocab_size)
            )
    return {"input_ids": inputs, "labels": labels}


def _examples(network: Network, texts: list[str], passes: int) -> list[Encoded]:
    documents, end = (
        network.tokenize(texts, network.max_length - 1) * passes,
        network.tokenizer.eos_token_id,
    )
    if network.kind == ENCODER:
        draw = random.Random(0)
        return [_masked(network, ids, draw) for ids in documents]
    if network.kind == DECODER:
        return [{"input_ids": [*ids, end], "labels": [*ids, end]} for ids in documents]
    # An encoder-decoder learns to continue a document from its first half.
    return [
        {"input_ids": [*ids[: len(ids) // 2], end], "labels": ids[len(ids) // 2 :]}
        for ids in documents
    ]


def pretrain(settings: NeuralSettings, job: Job, corpus: Texts, folder: Path) -> None:
    network = Network(settings, job, None)
    if not job.task_type.has_labels:
        Summarization(network)  # which refuses now what the fits would refuse afterwards
    network.load({ENCODER: "ForMaskedLM", DECODER: "ForCausalLM"}.get(network.kind, "ForSeq2SeqLM"))
    if settings.lora:
        network.add_lora(None)
    examples = _examples(network, corpus.texts(), settings.pretrain_epochs)
    train(network, examples, 1, default_learning_rate(network))
    # In bfloat16, merging would round away most of what the adapters have learnt.
    model = network.model.float().merge_and_unload() if settings.lora else network.model
    model.save_pretrained(folder)
    network.tokenizer.save_pretrained(folder)
