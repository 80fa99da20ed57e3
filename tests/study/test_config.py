import re

import pytest

from support import ROOT
from temporal_degradation.core.errors import StudyError
from temporal_degradation.models import base
from temporal_degradation.study.loading import load_study, read_yaml, validate_study

TASK = "tasks: {t: {type: classification, source: data.csv%s}}\n"
MODEL = TASK % "" + "models: {m: {%s}}"


def load(here, text):
    (here / "data.csv").touch()
    (here / "config.yaml").write_text(text)
    return load_study(["config.yaml"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: {}", "task: unknown key. Did you mean 'tasks'?"),
        (TASK % ", train_sise: 5", "tasks.t.train_sise: unknown key. Did you mean 'train_size'?"),
        (TASK % ", columns: {label: x}", "tasks.t.columns.label: unknown key."),
        (TASK % ", train_size: many", "tasks.t.train_size: expected a valid integer, not 'many'"),
        (TASK % ", train_size: true", "tasks.t.train_size: expected a number"),
        (TASK % ", test_size: 0", "tasks.t.test_size: expected greater than or equal to 1"),
        (
            TASK % ", periods: yearly",
            "tasks.t.periods: 'yearly' is not allowed. Did you mean 'year'?",
        ),
        (TASK % ", periods: [2015, 2014-2015]", "tasks.t.periods: 2014-2015 and 2015 overlap"),
        (TASK % ", periods: [2015, 15]", "tasks.t.periods.1: '15' is not a period"),
        (TASK % ", encoding: ansi-x", "tasks.t.encoding: 'ansi-x' is no encoding"),
        ("tasks: {t: {source: data.csv}}", "tasks.t.type: this key is required"),
        ("tasks: {t: {type: classification, source: dta.csv}}", "Did you mean 'data.csv'?"),
        ("tasks: {my task: {preset: aic}}", "Try 'my_task'"),
        ("tasks: {../up: {preset: aic}}", "a name becomes a folder"),
        ("tasks: {a: {preset: aic}, A: {preset: aic}}", "tasks: a stands twice"),
        ("tasks: {t: {preset: newssum}}", "Did you mean 'newsum'?"),
        ("tasks: {t: {preset: sotu_party, source: data.csv}}", "brings its own text"),
        ("tasks: {t: {preset: newsum}}", "Request the Newsroom corpus from Cornell"),
        ("tasks: {t: {preset: twierc, source: gone}}", "Zenodo record 3899040"),
        (
            MODEL % "backend: sklern",
            "models.m: there is no back end 'sklern'. Did you mean 'sklearn'?",
        ),
        (
            MODEL % "backend: sklearn, features: {ngrams: 2}",
            "models.m.features.ngrams: unknown key",
        ),
        (MODEL % "backend: sklearn, tasks: [x]", "models.m.tasks: there is no task 'x'"),
        (MODEL % "backend: lead, tasks: [t]", "models.m.tasks: this model is for summarization"),
        (MODEL % "backend: lsa", "models.m.pretrain: this key is required"),
        (MODEL % "backend: python, class: gone.py:M", "models.m: no file matches 'gone.py'"),
        (MODEL % "backend: command, predict: 'x {tset} {predictions}'", "cannot use {tset}"),
        (MODEL % "backend: command, predict: 'x {test}'", "must use {predictions}"),
        (MODEL % "backend: predictions, files: 'p/{eval}.csv'", "no file matches 'p/*.csv'"),
        (MODEL % "backend: openai, model: x", "models.m.base_url: this key is required"),
        (
            MODEL % "backend: openai, model: x, base_url: 'http://a:b@localhost'",
            "takes no password",
        ),
        ("seeds: [1, 1]\n" + TASK % "", "seeds: 1 stands twice"),
        ("models:\n  a: {backend: lead}\n  a: {backend: nearest}", "the key 'a' stands twice"),
        ("tasks:\n\tt: 1", "It has a tab or a no-break space"),
        ("score_tables: {computed: {source: data.csv}}", "this name marks our own scores"),
        ("seeds: [0]", "there is nothing to do"),
        ("", "must hold keys"),
    ],
)
def test_a_mistake_names_its_key_and_fix(here, text, message):
    with pytest.raises(StudyError) as refusal:
        load(here, text)
    assert message in str(refusal.value)


def test_choices_take_any_letter_case(here):
    text = TASK % ", periods: month, test_size: all" + "models: {m: {backend: sklearn}}"
    shouted = re.sub("classification|month|all|sklearn", lambda word: word[0].upper(), text)
    assert load(here, shouted) == load(here, text)


def test_values_stay_as_typed(here):
    text = TASK % ", periods: [2009_2010, 2015-07], balance: yes, labels: {007: no, 1: 010}"
    study = load(here, text + "models: {2015: {backend: sklearn, params: {tol: 1e-3}}}")
    assert study.tasks["t"].periods == ["2009-2010", "2015-07"] and study.tasks["t"].balance
    assert study.tasks["t"].labels == {"007": "no", "1": "010"}
    assert study.models["2015"].params == {"tol": 0.001}


@pytest.mark.parametrize(
    ("settings", "extra"),
    [
        ("backend: transformers, checkpoint: a/b", "transformers"),
        ("backend: openai, model: x, base_url: 'http://localhost'", "openai"),
    ],
)
def test_a_missing_extra_says_what_to_install(here, monkeypatch, settings, extra):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(StudyError, match=f"--extra {extra}"):
        load(here, MODEL % settings)


@pytest.mark.parametrize(
    "path", [ROOT / "config.yaml", *sorted(ROOT.glob("examples/*/config.yaml"))]
)
def test_the_shipped_configs_are_valid(path):
    study = validate_study(read_yaml(path))
    assert study.tasks and not study.unused()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            {"backend": "sklearn", "param": {}},
            "models.svm.param: unknown key. Did you mean 'params'?",
        ),
        ({"backend": "sklearn", "estimator": "sklearn.svm.LinearSCV"}, "'sklearn.svm.LinearSVC'?"),
        (
            {"backend": "sklearn", "params": {"c": 1}},
            "models.svm.params.c: unknown key. Did you mean 'C'?",
        ),
        ({"backend": "sklearn", "estimator": "sklearn.svm.LinearSVR"}, "is no classifier"),
    ],
)
def test_the_workflow_stops_before_any_job(study, model, message):
    study.config["models"]["svm"] = model
    run = study.run(fails=True)
    assert message in run.output and "Traceback" not in run.output and not run.jobs
    assert not list(study.folder.glob(".snakemake/locks/*"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a0: &a0 {x: 1}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(12)),
            "over 200,000 values",
        ),
        ("tasks: " + "[" * 100_000, "nested over 50 deep"),
        ("tasks: &t {a: *t}", "an anchor holds itself"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000)), "50 deep"),
        ("#" * 5_000_001, "over 5 MB"),
    ],
    ids=["aliases", "brackets", "cycle", "chain", "size"],
)
def test_a_config_past_the_limits_is_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(StudyError, match=message):
        read_yaml(tmp_path / "config.yaml")


def test_anchors_share_settings(tmp_path):
    (tmp_path / "config.yaml").write_text("a: &a {x: [1]}\nb: {<<: *a, y: 2}")
    assert read_yaml(tmp_path / "config.yaml")["b"] == {"x": [1], "y": 2}
