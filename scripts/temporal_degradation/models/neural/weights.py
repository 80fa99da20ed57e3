"""Load a checkpoint's weights under some head, and tell which parts it could not give."""

from typing import Any

import torch
import transformers

from temporal_degradation.core.errors import StudyError, listing


def _refuse_random_body(model: Any, fresh: set[str], source: str, is_headless: bool) -> None:
    """transformers fills in what it does not find, and only logs that."""
    body = set(model.base_model.parameters())
    unused = ("pooler", "decoder") if is_headless else ("pooler",)
    random = [
        name
        for name, weight in model.named_parameters()
        if name in fresh and weight in body and not any(part in name for part in unused)
    ]
    if random:
        raise StudyError(
            f"{source} has no weights of the right shape for {listing(random, most=3)}. "
            "Do its config.json and its weights belong to one model?"
        )


def load_weights(
    head: str, source: str, dtype: torch.dtype, padding: int, **settings: Any
) -> tuple[Any, set[str]]:
    """The model, and the names of its modules that are newly drawn.

    `head` completes the name of an auto class, as in AutoModelForCausalLM.
    """
    config = transformers.AutoConfig.from_pretrained(source)
    config.update(settings)
    # A model that also reads images keeps the settings for text one level down.
    config.pad_token_id = config.get_text_config().pad_token_id = padding
    model, report = getattr(transformers, f"AutoModel{head}").from_pretrained(
        source, config=config, dtype=dtype, ignore_mismatched_sizes=True, output_loading_info=True
    )
    fresh = {*report["missing_keys"], *(key[0] for key in report["mismatched_keys"])}
    # Pegasus and Marian compute their table of positions, and need not store it.
    fresh -= {f"{n}.weight" for n, m in model.named_modules() if "Sinusoidal" in type(m).__name__}
    _refuse_random_body(model, fresh, source, is_headless=not head)
    return model, {key.rpartition(".")[0] for key in fresh}


def head_of(classifier: Any) -> dict[str, torch.nn.Module]:
    """The modules on top of the body, by name."""
    return {
        name: module
        for name, module in classifier.named_children()
        if module is not classifier.base_model and list(module.parameters())
    }


def renew_head(classifier: Any, already_new: set[str]) -> None:
    """Forget a head that the checkpoint brought from another task."""
    # ModernBERT's classifier is meant to start from the layers that predicted masked words.
    if not any("MaskedLM" in name for name in classifier.config.architectures or []):
        spread = getattr(classifier.config, "initializer_range", 0.02)
        for top, part in head_of(classifier).items():
            for name, module in part.named_modules(prefix=top):
                if name not in already_new:
                    _redraw(module, spread)
    if hasattr(classifier, "score"):
        # A decoder's last states are so large that a random head takes long to unlearn.
        torch.nn.init.zeros_(classifier.score.weight)


def _redraw(module: torch.nn.Module, spread: float) -> None:
    if isinstance(module, torch.nn.Linear):
        torch.nn.init.normal_(module.weight, std=spread)
        if module.bias is not None:
            torch.nn.init.zeros_(module.bias)
    elif hasattr(module, "reset_parameters"):
        module.reset_parameters()
