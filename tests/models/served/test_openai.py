"""The back end `openai`, against a mock server on loopback."""

import json

import pytest
from jsonschema import Draft202012Validator

from mock_chat import correct, says
from support import SCORES

pytest.importorskip("openai")
KEY = "sk-a-secret-for-this-test"


def test_zero_shot_retries_and_stays_within_its_concurrency(study, mock):
    mock.reply = lambda n, prompt: ({2: 429, 5: 503}[n], {}) if n in (2, 5) else correct(n, prompt)
    assert study.run(SCORES, cores=8).work() == (0, 2, 2)
    assert list(study.accuracy("api")) == [1, 1]
    assert (len(mock.requests), mock.busiest) == (42, 3)


def test_a_failure_is_never_scored_nothing_is_bought_twice_and_the_key_stays_secret(study, mock):
    study.config["models"]["api"]["api_key_env"] = "OPENAI_API_KEY"
    mock.reply = lambda n, p: correct(n, p) if n <= 12 else (401, {"error": f"bad key {KEY}"})
    run = study.run(SCORES, "--verbose", fails=True, env={"OPENAI_API_KEY": KEY})
    assert "12 of 20 answers are saved" in run.output and not run.made
    assert "Set the environment variable OPENAI_API_KEY" in run.output
    mock.reply, mock.requests[:] = correct, []
    output = run.output + study.run(env={"OPENAI_API_KEY": KEY}).output
    assert len(mock.requests) == 40 - 12 and mock.keys == {f"Bearer {KEY}"}
    files = [path for path in study.folder.rglob("*") if path.is_file()]
    assert KEY not in output and not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"error": "overloaded"}), "the reply has no answer"),
        (says(None, "length"), "Raise `max_tokens`"),
        ((500, {}), "InternalServerError"),
    ],
)
def test_a_reply_without_an_answer_fails_the_cell(study, mock, reply, message):
    mock.reply = lambda *_: reply
    run = study.run(SCORES, fails=True)
    assert message in run.output and not run.made


def test_an_unmatched_answer_is_wrong_and_reported(study, mock):
    mock.reply = lambda n, prompt: says("left or right") if n <= 5 else correct(n, prompt)
    assert "t/api: 5 answers were empty or matched no label" in study.run().output
    assert sorted(study.accuracy("api")) == [0.75, 1]
    assert "5 of its answers" in (study / "results/report.html").read_text()


def test_examples_come_from_the_training_period(study, mock):
    study.config["models"]["api"] |= {"shots": 4, "prompt": '{"q": {text}} {labels}'}
    study.run("results/cells/t/api/pretrain=none/train=2015/seed=0/eval=2016/score.json")
    *examples, question = (message["content"] for message in mock.requests[0]["messages"])
    assert question.startswith('{"q": Item 2016') and question.endswith("} left, right")
    assert all(text.startswith('{"q": Item 2015') for text in examples[::2])
    assert sorted(examples[1::2]) == ["left", "left", "right", "right"]


@pytest.mark.parametrize(
    ("labels", "wording", "accuracy"),
    [
        (("yes", "no"), ("Yes, it is.", "No, it is not."), 1),
        (("yes", "no"), ("yes\n\nIt isn't close.", "[THINK]Yes, or no?[/THINK]no"), 1),
        (("sport", "other"), ("Non-sport", "Non-sport"), 0),
    ],
)
def test_answers_in_a_models_own_words_are_scored(study, mock, labels, wording, accuracy):
    study.config["tasks"]["t"]["labels"] = dict(zip(("left", "right"), labels, strict=True))
    mock.reply = lambda _, prompt: says(wording["lcue" not in prompt])
    study.run(SCORES)
    assert list(study.accuracy("api")) == [accuracy] * 2


def test_a_reply_can_be_constrained_to_the_labels(study, mock):
    study.config["tasks"]["t"] |= {"periods": [2015], "labels": {"left": 'the "left"'}}
    study.config["models"]["api"] |= {"constrain": True, "shots": 2}
    mock.reply = lambda _, p: says(json.dumps({"label": 'the "left"' if "lcue" in p else "right"}))
    study.run(SCORES)
    assert study.accuracy("api").item() == 1
    request = mock.requests[0]
    fits = Draft202012Validator(request["response_format"]["json_schema"]["schema"]).is_valid
    assert all(fits(json.loads(example["content"])) for example in request["messages"][1::2])
    assert not any(map(fits, ({"label": "left"}, {}, {"label": "right", "why": ""})))
