"""The rows by which a fit is chosen: the training period's own, never a test set's."""

from temporal_degradation.store.samples import Examples


def split_for_selection(train: Examples, dev: Examples) -> tuple[slice, Examples, slice]:
    """The rows of `train` to learn from, and the sample and rows to choose by.

    Without a dev split, a tenth of the training rows, which are in random order, stands in.
    """
    if dev.rows:
        return slice(None), dev, slice(None)
    held_out = max(train.rows // 10, 1)
    return slice(held_out, None), train, slice(held_out)
