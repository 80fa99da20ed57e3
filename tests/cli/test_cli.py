from pathlib import Path

import pytest

from support import ROOT
from temporal_degradation import cli


def test_init_writes_the_default_study_and_overwrites_nothing(here):
    cli.main(["init", "new"])
    assert (here / "new/config.yaml").read_text() == (ROOT / "config.yaml").read_text()
    assert (here / "new/resources/longpre2023_scores.csv").exists()
    with pytest.raises(SystemExit, match="already exists"):
        cli.main(["init", "new"])


@pytest.mark.parametrize("options", [["--profile", "slurm"], ["--profile=profiles/slurm"]])
def test_bundled_profiles_go_by_name(here, options):
    arguments = cli.command.snakemake_arguments(Path("s"), options)
    assert arguments[-1].endswith(str(ROOT / "profiles/slurm")) and "--cores" not in arguments
