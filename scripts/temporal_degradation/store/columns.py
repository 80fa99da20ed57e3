"""The columns of the result tables, in order. docs/results.md explains them."""


def _with_interval(name: str) -> tuple[str, ...]:
    return (name, f"{name}_low", f"{name}_high")


def _tested(name: str) -> tuple[str, ...]:
    return (*_with_interval(name), f"{name}_p", f"{name}_p_holm")


_MODEL = ("origin", "task", "model")
COLUMNS = {
    "scores": (
        *_MODEL,
        *("pretrain_period", "train_period", "eval_period", "seed", "metric", "score", "n"),
    ),
    "degradation": (
        *(*_MODEL, "metric", "axis", "convention"),
        *(
            *_with_interval("td"),
            "r",
            "p_permutation",
            "p_wald",
            "verdict",
            "periods",
            "cells",
            "holes",
        ),
        *("td_forward", "td_backward", *_with_interval("td_adjusted"), "p_permutation_adjusted"),
        *("aligned", "misaligned", "future_mean", "future_worst", "aut", "rpd"),
        *_with_interval("td_aligned_finetuning"),
        *("p_permutation_aligned_finetuning", "verdict_aligned_finetuning"),
        *("td_label_shift", *_with_interval("td_shuffled")),
    ),
    "staleness": (
        *(*_MODEL, "metric", "axis", "age", "reference_age"),
        *(*_with_interval("loss"), "cells"),
    ),
    "comparisons": (
        *("origin", "task", "metric", "axis", "model_a", "model_b"),
        *(*_tested("td_difference"), *_tested("mean_difference")),
    ),
    "truncation": (*_MODEL, "pretrain_period", "split", "period", "rows", "truncated", "share"),
    "versions": (*_MODEL, "cells", "kept", "made_by", "partitioned_by"),
    "audit": (
        *("task", "period", "read", "kept", "dropped", "train", "dev", "test"),
        *("train_label_shares", "test_label_shares"),
        *("labels_never_in_training", "labels_not_always_in_training"),
        *("median_words", "median_characters"),
        *("vocabulary_overlap_previous", "vocabulary_overlap_first"),
    ),
}
