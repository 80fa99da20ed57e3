# Takes the config. Gives the run, and the names that the wildcards can take.

import sys
from pathlib import Path

# A checkout runs its own code, even where another copy is installed.
if (Path(workflow.basedir) / "scripts").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

from temporal_degradation.execution import summaries
from temporal_degradation.execution.booking import Booking
from temporal_degradation.execution.run import Run, any_of
from temporal_degradation.store.paths import *
from temporal_degradation.study import recipes, steps

RUN = Run(workflow, checkpoints)
INPUTS = RUN.inputs
BOOKING = Booking(RUN)


# One allocation runs a fit and its cells in turn, because each takes the only `turn`.
resource_scopes:
    turn="local",


wildcard_constraints:
    task=any_of(RUN.study.models_by_task),
    model=any_of(RUN.study.models),
    table=any_of(RUN.study.score_tables),
    pretrain="[^/]+",
    train="[^/]+",
    seed="[0-9]+",
    eval="[^/]+",
