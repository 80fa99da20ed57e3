"""The steps after scoring: gathering, analysis, figures, tables and the report.

They take seconds, so any change of the package's code redoes them all. `make` runs in a worker,
which alone imports what it needs.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from temporal_degradation.core.files import write_json
from temporal_degradation.report.description import describe_study, describe_versions
from temporal_degradation.report.formatting import origin_mark
from temporal_degradation.store import paths
from temporal_degradation.store.paths import ANALYSIS, TABLE_ANALYSIS, Cell
from temporal_degradation.store.records import Basis, Facts, opaque
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import tools
from temporal_degradation.study.ledger import Ledger
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.recipes import Score
from temporal_degradation.study.score_tables import ScoreTable
from temporal_degradation.study.steps import Step

TABLES = ("scores", "staleness", "comparisons", "audit", "truncation", "versions")


@cache
def _tools() -> Facts:
    return tools([Summary], ("numpy", "scipy", "matplotlib"))


def origin_marks(study: Study) -> dict[str, str]:
    return {name: origin_mark(table.citation) for name, table in study.score_tables.items()}


class Summary(Step):
    def basis(self, plan: Plan) -> Basis:
        rows: Facts = {f"the partition of {t}": plan.manifest(t).fact for t in self.tasks(plan)}
        return Basis(rows=rows, tools=_tools())

    def brief(self, ledger: Ledger) -> Any:
        """What `make` needs of the things that only the run knows."""

    def make(self, study: Study, inputs: list[str], brief: Any) -> None:
        """`inputs` has the output of each parent."""
        raise NotImplementedError


class Audit(Summary):
    patterns = (paths.AUDIT,)

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.partition.audit import audit

        audit(self.cell.task, self.output)


class Gather(Summary):
    patterns = (f"{ANALYSIS}/scores.json",)

    def parents(self, plan: Plan) -> list[Score]:
        return list(map(Score, plan.cells(self.cell.task, self.cell.model)))

    def basis(self, plan: Plan) -> Basis:
        """What is kept today may be current tomorrow, and `versions` says which it is."""
        model = self.cell.model
        today = [plan.fingerprints.partition(self.cell.task).tools]
        today.append(plan.fingerprints.model_tools(model))
        return super().basis(plan) | Basis(tools={"its tools": opaque(today)})

    def brief(self, ledger: Ledger) -> list[dict[str, Any]]:
        return describe_versions(ledger, self.cell.task, self.cell.model)

    def make(self, study: Study, inputs: list[str], brief: list[dict[str, Any]]) -> None:
        from temporal_degradation.analysis.gathering import gather

        gather(inputs, study.task(self.cell.task).primary_metric, brief, self.output)


class Analyse(Summary):
    patterns = (f"{ANALYSIS}/analysis.json",)

    def parents(self, plan: Plan) -> list[Step]:
        return [Gather(self.cell)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.analysis.jobs import analyse_model

        analyse_model(self.cell.task, study.task(self.cell.task).kind, inputs[0], self.output)


class Compare(Summary):
    patterns = (paths.COMPARISONS,)

    def parents(self, plan: Plan) -> list[Step]:
        task = self.cell.task
        return [Gather(Cell(task, model)) for model in plan.study.models_by_task[task]]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.analysis.jobs import compare_models

        compare_models(self.cell.task, inputs, self.output)


class Draw(Summary):
    patterns = paths.FIGURE_FILES

    def parents(self, plan: Plan) -> list[Step]:
        return [Gather(self.cell), Analyse(self.cell)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.report.drawing import draw_model

        draw_model(inputs[0], inputs[1], self.path(paths.FIGURES))


class ReadScoreTable(Summary):
    patterns = (f"{TABLE_ANALYSIS}/scores.json",)

    def basis(self, plan: Plan) -> Basis:
        return super().basis(plan) | plan.fingerprints.score_table(self.name)

    def brief(self, ledger: Ledger) -> ScoreTable:
        return ledger.plan.study.score_tables[self.name].pinned()

    def make(self, study: Study, inputs: list[str], brief: ScoreTable) -> None:
        from temporal_degradation.analysis.jobs import read_score_table

        read_score_table(self.name, brief, brief.percent, brief.lower_is_better, self.output)


class AnalyseScoreTable(Summary):
    patterns = (f"{TABLE_ANALYSIS}/analysis.json",)

    def parents(self, plan: Plan) -> list[Step]:
        return [ReadScoreTable(name=self.name)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.analysis.jobs import analyse_score_table

        analyse_score_table(self.name, inputs[0], self.output)


class DrawScoreTable(Summary):
    patterns = (paths.TABLE_FIGURES,)

    def parents(self, plan: Plan) -> list[Step]:
        return [ReadScoreTable(name=self.name), AnalyseScoreTable(name=self.name)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.report.drawing import draw_score_table

        draw_score_table(inputs[0], inputs[1], study.score_tables[self.name].citation, self.output)


class DescribeStudy(Summary):
    patterns = (paths.STUDY_JSON,)

    def basis(self, plan: Plan) -> Basis:
        versions = describe_study(plan.study, plan.fingerprints)["versions"]
        return super().basis(plan) | plan.fingerprints.study() | Basis(tools=versions)

    def brief(self, ledger: Ledger) -> dict[str, Any]:
        return describe_study(ledger.plan.study, ledger.plan.fingerprints)

    def make(self, study: Study, inputs: list[str], brief: dict[str, Any]) -> None:
        write_json(self.output, brief)


def of_models(kind: type[Summary], study: Study) -> list[Step]:
    return [kind(Cell(t, m)) for t, models in study.models_by_task.items() for m in models]


def _of_tasks(kind: type[Summary], study: Study) -> list[Step]:
    return [kind(Cell(task, "")) for task in study.models_by_task]


def _of_tables(kind: type[Summary], study: Study) -> list[Step]:
    return [kind(name=name) for name in study.score_tables]


def _parts(table: str, study: Study) -> list[Step]:
    """The steps whose outputs hold a table's rows."""
    if table in ("degradation", "staleness"):
        return of_models(Analyse, study) + _of_tables(AnalyseScoreTable, study)
    if table == "comparisons":
        return _of_tasks(Compare, study) + _of_tables(AnalyseScoreTable, study)
    if table == "audit":
        return _of_tasks(Audit, study)
    return of_models(Gather, study) + _of_tables(ReadScoreTable, study)


def figures(study: Study) -> list[Step]:
    return of_models(Draw, study) + _of_tables(DrawScoreTable, study)


class OfWholeStudy(Summary):
    """Its first parent is study.json."""

    def tasks(self, plan: Plan) -> list[str]:
        return list(plan.study.models_by_task)


class Table(OfWholeStudy):
    patterns = ("results/{table}.csv",)

    def parents(self, plan: Plan) -> Sequence[Step]:
        return [DescribeStudy(), *_parts(self.name, plan.study)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.report.tables import write_table

        write_table(self.name, inputs[1:], self.output)


class Degradation(OfWholeStudy):
    patterns = ("results/degradation.csv", "results/degradation.tex")

    def parents(self, plan: Plan) -> Sequence[Step]:
        return [DescribeStudy(), *_parts("degradation", plan.study)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.report.tables import write_degradation

        table, latex = self.outputs
        write_degradation(inputs[1:], study.controls, origin_marks(study), table, latex)


class Report(OfWholeStudy):
    patterns = ("results/report.html",)

    def _parts(self, study: Study) -> list[Step]:
        tables = ("scores", "degradation", "comparisons", "audit")
        return list(dict.fromkeys(part for table in tables for part in _parts(table, study)))

    def parents(self, plan: Plan) -> Sequence[Step]:
        return [DescribeStudy(), *self._parts(plan.study), *figures(plan.study)]

    def make(self, study: Study, inputs: list[str], brief: None) -> None:
        from temporal_degradation.report.page import write_report

        write_report(inputs[0], [part.output for part in self._parts(study)], self.output)


# What people read, and so might take for the current config's.
PUBLISHED: list[Step] = [Report(), Degradation(), *(Table(name=name) for name in TABLES)]


def everything(study: Study) -> list[Step]:
    return [*PUBLISHED, *figures(study)]
