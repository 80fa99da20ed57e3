"""Where the Snakefile and the files around it are: in a checkout, or installed from the wheel."""

from pathlib import Path

_BESIDE_PACKAGE = Path(__file__).resolve().parents[2]
_INSTALLED = _BESIDE_PACKAGE / "tdeval_workflow"
WORKFLOW = _INSTALLED if _INSTALLED.is_dir() else _BESIDE_PACKAGE.parent
