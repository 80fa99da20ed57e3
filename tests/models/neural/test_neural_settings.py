"""What the back end `transformers` keeps of a checkpoint, and what it makes of its settings."""

import json

import pandas as pd
import pytest

pytest.importorskip("peft")
import torch
import transformers
from safetensors.torch import load_file

from support import SCORES, write_csv
from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.registry import build_backend
from tiny_models import (
    ARCHITECTURES,
    COLOURS,
    POSITIONS,
    colour_rows,
    run_cell,
    save_tiny,
    tokenizer,
)

pytestmark = pytest.mark.usefixtures("here")
QUERY = "bert.encoder.layer.0.attention.self.query.weight"
UNTRAINED = {"epochs": 1, "learning_rate": 1e-12}
WRITING = {"task": "summarization", "epochs": 0, "max_summary_length": 12}


def share_changed(folder):
    before, after = (load_file(f"{f}/model.safetensors")[QUERY] for f in ("tiny", folder))
    return (before.float() != after.float()).float().mean()


@pytest.mark.parametrize("stage", ["weights", "pretrained"])
def test_small_updates_are_not_rounded_away_in_bfloat16(stage):
    save_tiny("tiny", "bert").bfloat16().save_pretrained("tiny")
    settings = (
        {"lora": True, "pretrain": {"cutoffs": [2015], "size": 32}} if stage != "weights" else {}
    )
    cell = run_cell("tiny", dtype="bfloat16", epochs=1, learning_rate=1e-5, **settings)
    assert share_changed(cell.folder / stage) > 0.99


def test_under_lora_the_head_and_adapters_stay_in_float32():
    save_tiny("tiny", "bert")
    cell = run_cell("tiny", dtype="bfloat16", lora=True, epochs=1)
    trained = load_file(cell.folder / "weights/adapter_model.safetensors")
    assert any("classifier" in name for name in trained)
    assert {weight.dtype for weight in trained.values()} == {torch.float32}


def likeliest_tokens(model, text):
    """Greedy decoding by its definition."""
    words, written = tokenizer(), []
    prompt = words(f"summarize: {text}", return_tensors="pt").input_ids
    while len(written) < WRITING["max_summary_length"] and words.eos_token_id not in written:
        logits = model(prompt, decoder_input_ids=torch.tensor([[1, *written]])).logits
        written.append(logits[0, -1].argmax().item())
    return words.decode(written, skip_special_tokens=True).strip()


@pytest.fixture
def writer():
    """A checkpoint that comes with the decoding settings of a published summarizer."""
    model = save_tiny("tiny", "t5", initializer_factor=3.0).eval()
    model.generation_config.update(
        num_beams=4, no_repeat_ngram_size=1, repetition_penalty=3.0, min_new_tokens=11
    )
    model.save_pretrained("tiny")
    return model


def test_decoding_is_greedy_whatever_the_checkpoint_prefers(writer):
    cell = run_cell("tiny", **WRITING)
    assert cell.predictions == [likeliest_tokens(writer, text) for text in cell.texts]
    assert cell.notes["used"].items() >= {"num_beams": 1, "no_repeat_ngram_size": 0}.items()


def test_generation_settings_give_what_transformers_gives(writer):
    generation = {"num_beams": 3, "no_repeat_ngram_size": 2, "max_new_tokens": 9}
    cell, words = run_cell("tiny", generation=generation, **WRITING), tokenizer()
    neutral = {"repetition_penalty": 1.0, "min_new_tokens": 0}
    for text, summary in zip(cell.texts[:5], cell.predictions, strict=False):
        prompt = words(f"summarize: {text}", return_tensors="pt").input_ids
        tokens = writer.generate(prompt, **generation, **neutral)[0]
        assert summary == words.decode(tokens, skip_special_tokens=True).strip()
    assert cell.predictions != run_cell("tiny", **WRITING).predictions
    assert cell.notes["used"].items() >= generation.items()


@pytest.mark.parametrize(
    ("generation", "message"),
    [
        ({"beams": 4}, "Did you mean 'num_beams'"),
        ({"temperature": 0.7}, "no effect without `do_sample: true`"),
        ({"max_new_tokens": 65}, "`max_summary_length`, which is 64"),
    ],
)
def test_generation_settings_that_cannot_work_are_refused(generation, message):
    with pytest.raises(ValueError, match=message):
        build_backend({"backend": "transformers", "checkpoint": "m", "generation": generation})


def tiny_study(study, rows, **settings):
    write_csv(study / "data.csv", rows)
    study.config["models"] = {"m": {"backend": "transformers", "checkpoint": "tiny", **settings}}


def test_new_generation_settings_refit_nothing_and_use_no_answer_made_ahead(study):
    save_tiny(study / "tiny", "t5")
    tiny_study(study, colour_rows(), epochs=25, learning_rate=3e-3, max_summary_length=6)
    study.config["tasks"]["t"]["type"] = "summarization"
    study.run("results/models/t/m/pretrain=none/train=2015/seed=0/record.json")
    study.config["models"]["m"]["generation"] = {"max_new_tokens": 2}
    assert study.run().work() == (0, 1, 1)
    assert set(study.predictions("m").prediction) == {"is"}
    assert "<td>max_new_tokens</td><td>2</td>" in (study / "results/report.html").read_text()


@pytest.mark.parametrize("architecture", ["distilbert", "roberta", "gpt2", "bart"])
@pytest.mark.parametrize("classes", [4, 3])
def test_the_head_of_another_task_is_not_kept(architecture, classes):
    old = save_tiny("tiny", architecture, "SequenceClassification", num_labels=classes)
    cell = run_cell("tiny", **UNTRAINED)
    new = transformers.AutoModelForSequenceClassification.from_pretrained(cell.folder / "weights")
    body = set(old.base_model.parameters())
    for (name, before), after in zip(old.named_parameters(), new.parameters(), strict=True):
        if before.dim() == 2:
            is_kept = before.shape == after.shape and torch.allclose(before, after)
            assert is_kept == (before in body), name


def test_a_head_for_the_tasks_labels_is_kept_in_its_own_order(study):
    """It was taught under other names, which are then spelled as the task's."""
    save_tiny("tiny", "distilbert")
    backwards = {colour: f"{3 - code} {colour}" for code, colour in enumerate(COLOURS)}
    rows = [row | {"label": backwards[row["label"]]} for row in colour_rows()]
    taught = run_cell("tiny", rows=rows, epochs=8, learning_rate=3e-3).folder / "weights"
    taught.rename(study / "tiny")
    config = json.loads((study / "tiny/config.json").read_text())
    config["id2label"] = {code: name[2:].upper() for code, name in config["id2label"].items()}
    (study / "tiny/config.json").write_text(json.dumps(config))

    lacking_one = [row for row in colour_rows(2016) if row["label"] != "red"]
    tiny_study(study, colour_rows() + lacking_one, lora=True, **UNTRAINED)
    study.run(SCORES)
    assert study.accuracy("m").min() >= 0.9


@pytest.mark.parametrize(
    ("architecture", "settings", "limit"),
    [
        ("bert", {}, POSITIONS),
        ("bert", {"frozen": True}, POSITIONS),
        ("roberta", {}, POSITIONS - 2),
        ("gemma3", {}, POSITIONS),
        ("gpt2", WRITING, POSITIONS - 12 - len("\nTL;DR:")),
    ],
)
def test_max_length_is_refused_above_the_models_limit_and_works_at_it(
    architecture, settings, limit
):
    save_tiny("tiny", architecture)
    settings = settings or {"epochs": 1}
    with pytest.raises(StudyError, match=f"is {limit + 1}, but this model reads at most {limit} "):
        run_cell("tiny", max_length=limit + 1, **settings)
    notes = run_cell("tiny", rows=colour_rows(words=80), **settings).notes
    assert notes["used"]["max_length"] == limit and notes["truncation"]["test"]["truncated"] == 32


def test_the_share_of_each_periods_texts_that_were_cut_is_reported(study):
    save_tiny(study / "tiny", "bert")
    tiny_study(study, colour_rows(2015, 4) + colour_rows(2016, 6), max_length=8, epochs=1)
    output, shares = (
        study.run().output,
        study.table("truncation").set_index(["split", "period"]).share,
    )
    texts = pd.read_parquet(study / "results/partitions/t/2016/test.parquet").text
    too_long = (texts.str.split().str.len() + 2 > 8).mean()  # with its start and end
    assert shares["test", "2015"] == shares["train", "2015"] == 0
    assert 0 < shares["test", "2016"] == too_long < 1 and 0.3 < shares["train", "2016"] < 0.7
    for text in (output, (study / "results/report.html").read_text()):
        assert f"{too_long:.0%} of the test texts of 2016, against 0% for 2015" in text


def test_a_checkpoint_without_its_tokenizer_is_refused():
    save_tiny("whole", "bert").save_pretrained("tiny")
    with pytest.raises(StudyError, match="tiny has no tokenizer"):
        run_cell("tiny")


def test_weights_that_do_not_fill_the_model_are_refused():
    config = save_tiny("tiny", "bert").config
    config.num_hidden_layers = 3
    config.save_pretrained("tiny")
    with pytest.raises(StudyError, match=r"no weights of the right shape for bert.encoder.layer.2"):
        run_cell("tiny")


def test_a_gpu_that_pytorch_cannot_use_stops_the_job(study):
    save_tiny(study / "tiny", "bert")
    tiny_study(study, colour_rows(), epochs=1)
    absent = {"CUDA_VISIBLE_DEVICES": "99"}
    assert "given the GPU 99, but PyTorch" in study.run(SCORES, env=absent, fails=True).output
    study.config["models"]["m"]["resources"] = {"gpus": 0}
    assert study.run(SCORES, env=absent).work() == (1, 1, 1)


def test_computed_positions_need_not_be_stored():
    sizes = ARCHITECTURES["bart"][1]
    model = transformers.PegasusForConditionalGeneration(transformers.PegasusConfig(**sizes))
    stored = {name: w for name, w in model.state_dict().items() if "embed_positions" not in name}
    model.save_pretrained("tiny", state_dict=stored)
    tokenizer().save_pretrained("tiny")
    cell = run_cell("tiny", "summarization", max_summary_length=6, **UNTRAINED)
    again = transformers.AutoModelForSeq2SeqLM.from_pretrained(cell.folder / "weights")
    assert torch.allclose(
        *(m.model.encoder.embed_positions.weight for m in (model, again)), atol=1e-6
    )


def test_a_random_output_layer_is_not_scored_untrained():
    save_tiny("tiny", "llama", "SequenceClassification")
    with pytest.raises(StudyError, match="no layer that writes text"):
        run_cell("tiny", **WRITING)


@pytest.mark.parametrize(("architecture", "needed"), [("t5", 4), ("gpt2", 3)])
def test_training_summaries_that_were_cut_are_counted(architecture, needed):
    """Two words, and T5's start and end or GPT-2's end."""
    save_tiny("tiny", architecture)
    for length, truncated in ((needed, 0), (needed - 1, 128)):
        cell = run_cell("tiny", "summarization", epochs=1, max_summary_length=length)
        assert cell.notes["truncation"]["train_summaries"] == {"rows": 128, "truncated": truncated}
