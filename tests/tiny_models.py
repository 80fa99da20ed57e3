"""Randomly initialised checkpoints that train in a second, and their jobs run in this process."""

import json
import random
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pyarrow.parquet as pq
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors

from partitioning import split
from support import write_csv
from temporal_degradation.models import stages
from temporal_degradation.models.base import Job
from temporal_degradation.models.neural import finetuning
from temporal_degradation.models.registry import build_backend
from temporal_degradation.store.paths import Cell
from temporal_degradation.tasks.registry import TASK_TYPES

COLOURS = ["blue", "green", "red", "yellow"]
FILLERS = [f"w{letter}" for letter in "abcdefghijkl"]
SPECIAL = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
POSITIONS = 64
_SIZES = {
    "vocab_size": 384,
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "bos_token_id": 0,
    "eos_token_id": 2,
}
_USUAL = _SIZES | {"intermediate_size": 64, "max_position_embeddings": POSITIONS}
_ENCODER = _USUAL | {"pad_token_id": 1, "hidden_dropout_prob": 0, "initializer_range": 0.1}
_GROUPED = _USUAL | {"num_key_value_heads": 1, "head_dim": 16, "initializer_range": 0.1}
_LINEAR_ATTENTION = {
    "layer_types": ["linear_attention", "full_attention"],
    **dict.fromkeys(("linear_key_head_dim", "linear_value_head_dim"), 8),
    **dict.fromkeys(("linear_num_key_heads", "linear_num_value_heads"), 2),
}
_VISION = {"hidden_size": 16, "intermediate_size": 16, "patch_size": 4}
_SEQ2SEQ = _SIZES | {"pad_token_id": 1, "decoder_start_token_id": 1}
MASKED, CAUSAL, SEQ2SEQ = "MaskedLM", "CausalLM", "Seq2SeqLM"
ARCHITECTURES = {
    "bert": (MASKED, _ENCODER),
    "distilbert": (MASKED, _ENCODER | {"hidden_dim": 64}),
    "roberta": (MASKED, _ENCODER),
    "xlm-roberta": (MASKED, _ENCODER),
    "electra": ("PreTraining", _ENCODER | {"embedding_size": 32}),
    "albert": (MASKED, _ENCODER | {"embedding_size": 32}),
    "deberta-v2": (MASKED, _ENCODER | {"pooler_hidden_size": 32}),
    "mpnet": ("", _ENCODER),  # without a head, as sentence-transformers saves it
    "modernbert": (MASKED, _ENCODER | {"cls_token_id": 0, "sep_token_id": 2}),
    "gpt2": (CAUSAL, _USUAL | {"initializer_range": 0.1, "resid_pdrop": 0.0, "embd_pdrop": 0.0}),
    "gpt_neox": (CAUSAL, _USUAL | {"initializer_range": 0.1}),
    "llama": (CAUSAL, _GROUPED),
    "qwen3": (CAUSAL, _GROUPED),
    "gemma3": (
        "ImageTextToText",
        {
            "text_config": _GROUPED,
            "vision_config": _VISION
            | {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 8},
            "mm_tokens_per_image": 4,
        },
    ),
    "qwen3_5": (
        "ImageTextToText",
        {
            "text_config": _GROUPED | _LINEAR_ATTENTION,
            "vision_config": _VISION | {"depth": 1, "num_heads": 2, "out_hidden_size": 32},
        },
    ),
    "t5": (
        SEQ2SEQ,
        _SEQ2SEQ | {"d_kv": 16, "d_ff": 64, "num_decoder_layers": 2, "dropout_rate": 0.0},
    ),
    "bart": (
        SEQ2SEQ,
        _SEQ2SEQ
        | {"max_position_embeddings": POSITIONS, "decoder_layers": 2, "decoder_attention_heads": 2}
        | {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "init_std": 0.1, "dropout": 0.0},
    ),
}


def tokenizer():
    """One token a word. It is a byte-level BPE, since Qwen's tokenizer class reads no other."""
    words = ByteLevelBPETokenizer()
    words.train_from_iterator(
        [f"{word} {word}" for word in ("is", *COLOURS, *FILLERS)],
        min_frequency=1,
        special_tokens=list(SPECIAL.values()),
        show_progress=False,
    )
    words.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(words.to_str()),
        **{f"{role}_token": token for role, token in SPECIAL.items()},
    )


def save_tiny(folder, architecture, head=None, **changes):
    usual_head, sizes = ARCHITECTURES[architecture]
    head = usual_head if head is None else head
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **sizes | changes)
    model = getattr(transformers, f"AutoModel{'For' * bool(head)}{head}").from_config(config)
    model.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return model


def colour_rows(year=2015, words=4):
    """Each text names one of four colours, so a model that has learnt nothing gets a quarter."""
    draw, rows = random.Random(year), []
    for colour in COLOURS * 80:
        text = " ".join([colour, *draw.choices(FILLERS, k=draw.randint(words - 1, words))])
        rows.append({"date": year, "text": text, "label": colour, "summary": f"is {colour}"})
    return rows


def run_cell(checkpoint, task="classification", rows=None, **settings):
    """Pretrains if asked, fits, and predicts from the saved weights."""
    torch.set_num_threads(1)
    finetuning._loaded.clear()  # a real job has a process of its own
    write_csv(Path("data.csv"), rows or colour_rows())
    sizes = {"train_size": 128, "test_size": 32, "dev_size": 16}
    corpus = settings.get("pretrain")
    manifest = split(type=task, balance=task == "classification", corpus=corpus, **sizes)
    model = build_backend({"backend": "transformers", "checkpoint": str(checkpoint), **settings})
    folder = Path(mkdtemp(dir=Path.cwd()))
    job = Job(
        Cell("t", "m"),
        TASK_TYPES[task],
        start=str(checkpoint),
        start_fingerprint=folder.name,
        pretrained=str(folder / "pretrained") if corpus else None,
        weights=str(folder / "weights") if model.fits else "",
    )
    if corpus:
        stages.pretrain(model, job, manifest.corpus("m", "2015"))
    if model.fits:
        samples = manifest.train("2015", "0"), manifest.dev("2015")
        stages.fit(model, job, *samples)
    test = manifest.test("2015")
    stages.predict(model, job, test, {}, folder / "predictions.parquet")
    table = pq.read_table(folder / "predictions.parquet")
    cell = table.to_pandas()
    return SimpleNamespace(
        folder=folder,
        texts=test.texts(),
        predictions=list(cell.prediction),
        accuracy=(cell.prediction == cell.target).mean(),
        notes=json.loads(table.schema.metadata.get(b"notes", "{}")),
    )
