"""Sizes past which input is refused. docs/data.md lists them."""

ROW_CHARACTERS = 16_000_000
WHOLE_FILE_BYTES = 1_000_000_000  # formats that cannot be streamed: xlsx and one JSON document
PERIODS = 300
CELLS = 100_000
LABELS = 10_000
