"""The digest of our code moves with its meaning, and with nothing else."""

import ast
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from temporal_degradation.study import code

MODULES = {
    "root": "from pkg.a import fit\nimport os\n\ndef run():\n    from pkg.b import go\n",
    "a": "from pkg import c\n\ndef fit(x=1):\n    return c.X\n\ndef go(): ...\n",
    "b": "def fit():\n    return 2\n\ndef go():\n    return 'b'\n",
    "c": "from pkg.a import go\nfrom pkg.registry import ALL\nX = 1\n",
    "registry": "from pkg.entry import Entry\nALL = [Entry]\n",
    "entry": "class Entry: ...\n",
}


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    package = tmp_path / "pkg"
    monkeypatch.setattr(code, "PACKAGE", package)
    notes = {}
    monkeypatch.setattr(code, "_notes", lambda: notes)

    def digest(modules, root="root"):
        shutil.rmtree(package, ignore_errors=True)
        for name, source in modules.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / (name if "." in name else f"{name}.py")).write_text(source)
        code._module.cache_clear()
        function = SimpleNamespace(__module__=f"pkg.{root}", __qualname__="run")
        return code.code_digest.__wrapped__(function)

    yield digest
    code._module.cache_clear()


def edited(name, old, new):
    assert old in MODULES[name]
    return MODULES | {name: MODULES[name].replace(old, new)}


@pytest.mark.parametrize(
    "modules",
    [
        edited("root", "def run():", '# why\ndef run(\n):\n    """What for."""'),
        edited("b", "'b'", '("b" "")'),
        edited("root", "from pkg.a import fit\nimport os", "import os\nfrom .a import (fit,)"),
        edited("a", "def fit", "if TYPE_CHECKING:\n    from pkg.entry import Entry\ndef fit"),
        edited("entry", "...", "x = 1"),
        MODULES | {"unused": "Y = 2"},
    ],
)
def test_what_does_not_change_the_meaning_does_not_count(digest_of, modules):
    assert digest_of(modules) == digest_of(MODULES)


@pytest.mark.parametrize(
    "modules",
    [
        edited("c", "X = 1", "X = 1.0"),
        edited("b", "'b'", "'B'"),
        edited("a", "x=1", "x=None"),
        edited("root", "import os", "import sys as os"),
        edited("root", "pkg.a import fit", "pkg.b import fit"),
        edited("root", "pkg.b import go", "pkg.a import go"),
        edited("registry", "[Entry]", "[]"),
        MODULES | {"c.html": "a template"},
    ],
)
def test_what_changes_the_meaning_counts(digest_of, modules):
    assert digest_of(modules) != digest_of(MODULES)


@settings(max_examples=20)
@given(st.permutations(["zz", "m", "deep/er", "aa"]))
def test_files_can_be_moved_and_laid_out_anew(digest_of, places):
    moves = dict(zip(["root", "a", "b"], places, strict=False))

    def moved(source):
        for old, new in moves.items():
            source = source.replace(f"pkg.{old} ", f"pkg.{new.replace('/', '.')} ")
        return ast.unparse(ast.parse(source))

    modules = {moves.get(name, name): moved(source) for name, source in MODULES.items()}
    assert digest_of(modules, moves["root"].replace("/", ".")) == digest_of(MODULES)


def test_a_change_of_a_reader_is_no_upgrade_of_a_back_end_that_reads_no_file():
    backends = ("own.python_class", "served.backend", "neural.backend", "stages")
    imports = "; ".join(f"import temporal_degradation.models.{name}" for name in backends)
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{imports}; import sys; print(*sys.modules)"], text=True
    )
    assert "temporal_degradation.reading.formats" not in loaded.split()
