"""Sizes past which input is refused. docs/data.md lists them."""

ROW_CHARACTERS = 16_000_000
WHOLE_FILE_BYTES = 1_000_000_000  # of what cannot be streamed: a workbook, or JSON by column
EMPTY_CELLS = 20_000_000  # between the values of a sheet, which take memory too
CONFIG_BYTES = 5_000_000
CONFIG_VALUES = 200_000  # with each alias written out
CONFIG_DEPTH = 50
PERIODS = 300
CELLS = 100_000
LABELS = 10_000
