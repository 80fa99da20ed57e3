"""Load, fit, reload and predict, on tiny models of the common architectures."""

import pytest

pytest.importorskip("peft")
from tiny_models import ARCHITECTURES, MASKED, run_cell, save_tiny

WRITERS = [
    name for name, (head, _) in ARCHITECTURES.items() if head not in (MASKED, "", "PreTraining")
]
MODES = {
    "full": {"learning_rate": 3e-3, "epochs": 8},
    "lora": {"learning_rate": 1e-2, "epochs": 8, "lora": True},
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_learns_to_classify(here, architecture, mode):
    save_tiny("tiny", architecture)
    assert run_cell("tiny", **MODES[mode]).accuracy >= 0.9


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("architecture", WRITERS)
def test_it_learns_to_summarize(here, architecture, mode):
    save_tiny("tiny", architecture)
    assert run_cell("tiny", "summarization", max_summary_length=6, **MODES[mode]).accuracy >= 0.9


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_pretrains_and_fits_under_lora_in_bfloat16(here, architecture):
    save_tiny("tiny", architecture)
    corpus = {"cutoffs": [2015], "size": 32}
    assert run_cell("tiny", pretrain=corpus, dtype="bfloat16", **MODES["lora"]).accuracy >= 0.9


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_embeds_when_frozen(here, architecture):
    save_tiny("tiny", architecture)
    assert run_cell("tiny", frozen=True).accuracy >= 0.9
