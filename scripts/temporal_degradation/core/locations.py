"""Where the Snakefile and the files around it are: in a checkout, or installed from the wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = PACKAGE.parent / "tdeval_workflow"
WORKFLOW = _INSTALLED if _INSTALLED.is_dir() else PACKAGE.parents[1]
