import subprocess
import sys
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


@pytest.mark.parametrize("options", [["--configfile", "a.yaml"], ["--configfile=a.yaml"]])
def test_a_config_file_is_held_to_the_limits_before_snakemake_reads_it(here, options):
    (here / "a.yaml").write_text("tasks: " + "[" * 10_000)
    command = [Path(sys.executable).with_name("tdeval"), "run", ".", *options]
    assert "nested over 50 deep" in subprocess.run(command, capture_output=True, text=True).stderr
